import type { CloudEventV1 } from 'cloudevents';
import { printable } from '../terminal/printable.ts';

const TYPE_WIDTH = 'upgrade.transfer-requested'.length;

export function factName({ type }: CloudEventV1<object>): string {
  return type.replace(/^dev\.switchyard\.|\.v1$/g, '');
}

export function factDetails({ data }: CloudEventV1<object>): string {
  return Object.entries(data ?? {})
    .filter(([key]) => key !== 'object')
    .map(([key, value]) => `${key}=${isWord(value) ? value : JSON.stringify(value)}`)
    .join(' ');
}

/** A fact on one line: when, what, about which object, and its data. */
export function describeFact(event: CloudEventV1<object>): string {
  const cells = [event.time, factName(event).padEnd(TYPE_WIDTH), event.subject, factDetails(event)];
  return printable(cells.join(' ')).trimEnd();
}

function isWord(value: unknown): value is string {
  return typeof value === 'string' && /^[\w.:/@-]+$/.test(value);
}
