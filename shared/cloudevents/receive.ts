import { CloudEvent } from 'cloudevents';
import type { IncomingHttpHeaders } from 'node:http';

export class MalformedEvent extends Error {
  override readonly name = 'MalformedEvent';
}

/** An event's attributes. Functions act on what it names, never on its data. */
export interface ReceivedEvent {
  readonly id: string;
  readonly type: string;
  readonly subject?: string;
  readonly extensions: Readonly<Record<string, string | undefined>>;
}

const REQUIRED = ['specversion', 'id', 'source', 'type'];

export function receiveEvent(headers: IncomingHttpHeaders, body: Buffer): ReceivedEvent {
  const contentType = headers['content-type'] ?? '';
  if (contentType.startsWith('application/cloudevents+json'))
    return parseStructuredEvent(body.toString());
  if (contentType.startsWith('application/json') && body.length > 0) parseBody(body.toString());
  const attributes = Object.entries(headers).filter(([name]) => name.startsWith('ce-'));
  return checked(Object.fromEntries(attributes.map(([name, value]) => [name.slice(3), value])));
}

export function parseStructuredEvent(text: string): ReceivedEvent {
  const json = parseBody(text);
  if (json === null || typeof json !== 'object' || Array.isArray(json)) {
    throw new MalformedEvent('The body must be one CloudEvent, as a JSON object.');
  }
  const { data, data_base64, ...attributes } = json as Record<string, unknown>;
  return checked(attributes);
}

function parseBody(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new MalformedEvent('The body is not the JSON that its Content-Type promises.');
  }
}

/** The SDK would make up a missing id or specversion, so those are checked before it sees them. */
function checked(attributes: Record<string, unknown>): ReceivedEvent {
  const missing = REQUIRED.filter(
    (name) => typeof attributes[name] !== 'string' || attributes[name] === '',
  );
  if (missing.length > 0)
    throw new MalformedEvent(`The event lacks ${missing.join(', ')}. Send a CloudEvent 1.0.`);
  if (attributes.specversion !== '1.0') throw new MalformedEvent('specversion must be 1.0.');
  if (Object.keys(attributes).some((name) => !/^[a-z0-9]+$/.test(name))) {
    throw new MalformedEvent('Attribute names may hold only lowercase letters and digits.');
  }
  try {
    const { id, type, subject } = new CloudEvent(attributes);
    return {
      id,
      type,
      subject,
      extensions: Object.fromEntries(
        Object.entries(attributes).map(([name, value]) => [name, String(value)]),
      ),
    };
  } catch {
    throw new MalformedEvent(
      'An attribute has the wrong form. Check time, source and subject against CloudEvents 1.0.',
    );
  }
}
