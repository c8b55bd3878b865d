import { AsyncLocalStorage } from 'node:async_hooks';

const TRACEPARENT = /^00-(?!0{32})([0-9a-f]{32})-(?!0{16})[0-9a-f]{16}-([0-9a-f]{2})$/;

/** The part of a W3C `traceparent` that every event of one change shares. */
export interface Trace {
  readonly id: string;
  readonly flags: string;
}

/** A malformed one is ignored, as Trace Context asks. */
export function parseTraceparent(text: string | undefined): Trace | undefined {
  const [, id, flags] = TRACEPARENT.exec(text ?? '') ?? [];
  return id && flags ? { id, flags } : undefined;
}

const current = new AsyncLocalStorage<string | undefined>();

/** Every line that `work` logs, however deep, then names the traceparent. */
export function withTrace<T>(traceparent: string | undefined, work: () => T): T {
  return current.run(parseTraceparent(traceparent) && traceparent, work);
}

export function traceFields(): { traceparent?: string } {
  const traceparent = current.getStore();
  return traceparent ? { traceparent } : {};
}
