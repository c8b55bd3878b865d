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
  const contentType = headers['content-type']?.toLowerCase() ?? '';
  if (contentType.startsWith('application/cloudevents-batch'))
    throw new MalformedEvent('Batches are not accepted. Send one event in each request.');
  if (contentType.startsWith('application/cloudevents+json'))
    return parseStructuredEvent(body.toString());
  if (contentType.startsWith('application/json') && body.length > 0) parseBody(body.toString());
  const attributes = Object.entries(headers).filter(([name]) => name.startsWith('ce-'));
  return checked(
    Object.fromEntries(attributes.map(([name, value]) => [name.slice(3), decoded(String(value))])),
  );
}

/** The HTTP binding percent-encodes attributes, and the SDK does not undo it. */
function decoded(value: string): string {
  try {
    return decodeURIComponent(value);
  } catch {
    throw new MalformedEvent('A ce- header is not percent-encoded UTF-8. Write % as %25.');
  }
}

export function parseStructuredEvent(text: string): ReceivedEvent {
  const json = parseBody(text);
  if (json === null || typeof json !== 'object' || Array.isArray(json)) {
    throw new MalformedEvent('The body must be one CloudEvent, as a JSON object.');
  }
  const { data, data_base64, ...attributes } = json as Record<string, unknown>;
  // In the JSON format, null means that an attribute is unset.
  return checked(
    Object.fromEntries(Object.entries(attributes).filter(([, value]) => value !== null)),
  );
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
  if (Object.values(attributes).some((value) => typeof value === 'object'))
    throw new MalformedEvent('An attribute must be text, a number or a boolean. Put more in data.');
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
