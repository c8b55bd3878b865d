import type { CloudEventV1 } from 'cloudevents';

const TYPE_WIDTH = 'upgrade.transfer-requested'.length;

/** A fact on one line: when, what, about which object, and its data. */
export function describeFact({ time, type, subject, data }: CloudEventV1<object>): string {
  const name = type.replace(/^dev\.switchyard\.|\.v1$/g, '');
  const details = Object.entries(data ?? {})
    .filter(([key]) => key !== 'object')
    .map(([key, value]) => `${key}=${isWord(value) ? value : JSON.stringify(value)}`);
  const line = [time, name.padEnd(TYPE_WIDTH), subject, ...details].join(' ');
  // Messages quote switches and people, neither of whom may steer the terminal.
  return line.replace(/\p{Cc}/gu, '\ufffd');
}

function isWord(value: unknown): value is string {
  return typeof value === 'string' && /^[\w.:/@-]+$/.test(value);
}
