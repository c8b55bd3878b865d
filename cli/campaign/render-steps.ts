import type { Terminal } from '../terminal/style.ts';
import { columns } from '../terminal/layout.ts';
import type { NextStep } from './view.ts';

/** `flags` ends each command. */
export function renderSteps(
  steps: readonly NextStep[],
  flags: string,
  { paint }: Terminal,
): string[] {
  return columns(
    steps.map(({ purpose, command }) => [
      `${purpose}:`,
      paint('cyan', `switchyard ${command} ${flags}`),
    ]),
  );
}
