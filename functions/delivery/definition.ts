import { deadLetterRecord } from '../../shared/dead-letters/record.ts';
import { configMaps } from '../../shared/kube/kinds.ts';
import { allowOne, type FunctionDefinition } from '../../shared/runtime/definition.ts';

/** Holds the subscribers as JSON, by name. No other process learns their URLs. */
export const SUBSCRIBERS_VARIABLE = 'SWITCHYARD_SUBSCRIBERS';

export interface Subscriber {
  readonly url: string;
  readonly timeoutSeconds: number;
}

/** Each is followed by a subscriber's name. */
export const RELAY_PATH = '/subscribers';
export const DEAD_LETTER_PATH = '/dead-letters';

export const delivery: FunctionDefinition = {
  name: 'delivery',
  summary:
    'Hands events to the subscribers of `switchyard.yaml`, and records the events that a subscriber or function never took.',
  workload: 'service',
  // Its Triggers come from the configuration.
  subscriptions: () => [],
  permissions: (settings) => [allowOne(deadLetterRecord(settings), configMaps, 'get', 'update')],
};
