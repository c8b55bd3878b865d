import { trustBoundaries } from '../../shared/resources/trust-boundary.ts';
import type { Subscription } from '../../shared/runtime/definition.ts';
import { onChange } from './subscriptions.ts';

/** Hints that the namespace in the extension `devicenamespace` may have closed or opened. */
export function onBoundaryChange(): Subscription[] {
  return [onChange(trustBoundaries, ['closure'])];
}
