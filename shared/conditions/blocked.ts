import { DeviceFault } from '../devices/fault.ts';
import type { Cause } from './conditions.ts';

/** Ends a step with a cause that belongs in a condition. */
export class Blocked extends Error implements Cause {
  override readonly name = 'Blocked';

  constructor(
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

export function blockedBy({ reason, message }: Cause): Blocked {
  return new Blocked(reason, message);
}

/** Any other error is ours or the API server's, and is thrown on so that the event is retried. */
export function causeOf(error: unknown): Cause & { permanent?: boolean } {
  if (error instanceof DeviceFault)
    return { reason: error.reason, message: error.message, permanent: error.permanent };
  if (error instanceof Blocked) return { reason: error.reason, message: error.message };
  throw error;
}
