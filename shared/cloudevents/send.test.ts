import { CloudEvent } from 'cloudevents';
import { type EventSink, never, startEventSink } from '../../test/support/event-sink.ts';
import { sendEvent } from './send.ts';

const event = new CloudEvent({ id: '1', type: 'test', source: '/test', data: { word: 'héllo' } });
let sink: EventSink;

beforeEach(async () => {
  sink = await startEventSink();
});
afterEach(() => sink.close());

test('events arrive whole, over one connection', async () => {
  for (let sent = 0; sent < 5; sent++) await sendEvent(sink.url, event);
  expect(sink.accepted).toHaveLength(5);
  expect(sink.accepted[0]).toMatchObject({ id: '1', type: 'test', data: { word: 'héllo' } });
  expect(sink.connections).toBe(1);
});

test.each([
  [302, false],
  [400, true],
  [403, false],
  [404, false],
  [413, true],
  [429, false],
  [503, false],
])('HTTP %i is a failure (permanent: %s)', async (status, permanent) => {
  sink.answer = () => status;
  await expect(sendEvent(sink.url, event)).rejects.toMatchObject({ status, permanent });
});

test('a sink that hangs is a failure', async () => {
  sink.answer = never;
  await expect(sendEvent(sink.url, event, { timeoutMs: 50 })).rejects.toThrow('within 50 ms');
});

test('any text can be an attribute', async () => {
  const subject = 'rôle "100%" 🚂\r\nce-type: forged';
  await sendEvent(sink.url, event.cloneWith({ subject }));
  expect(decodeURIComponent(sink.accepted[0]!.subject!)).toBe(subject);
  expect(sink.accepted[0]!.type).toBe('test');
});
