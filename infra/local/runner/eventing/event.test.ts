import { binaryHeaders, parseEvent, structuredJson } from './event.ts';

const required = { specversion: '1.0', id: '1', source: '/s', type: 't' };
const STRUCTURED = { 'content-type': 'application/cloudevents+json; charset=utf-8' };
const parse = (json) => parseEvent(STRUCTURED, Buffer.from(JSON.stringify(json)));

test.each([
  { datacontenttype: 'application/json', data: { a: [1] } },
  { datacontenttype: 'application/json', data: 'text' },
  { datacontenttype: 'application/octet-stream', data_base64: 'AP8=' },
  { subject: 'Zürich/東京' },
])('%j survives the trip from structured to binary and back', (members) => {
  const event = parse({ ...required, ...members });
  const relayed = parseEvent(binaryHeaders(event), event.data);
  expect(JSON.parse(structuredJson(relayed))).toEqual({ ...required, ...members });
});

test('text data is sent unquoted, and extensions as strings', () => {
  const event = parse({ ...required, sequence: 7, datacontenttype: 'text/plain', data: 'hi' });
  expect(event.data.toString()).toBe('hi');
  expect(binaryHeaders(event)).toMatchObject({ 'ce-sequence': '7', 'content-type': 'text/plain' });
});

test.each([
  [null, 'must be an object'],
  [{ ...required, specversion: '2' }, '"specversion"'],
  [{ ...required, id: '' }, '"id" must be set'],
  [{ ...required, time: 'soon' }, '"time"'],
  [{ ...required, nested: {} }, '"nested"'],
  [{ ...required, 'a b': 'x' }, 'letters and digits'],
  [{ ...required, subject: 'a\r\nb: c' }, 'control character'],
])('%j is refused', (json, message) => {
  expect(() => parse(json)).toThrow(message);
});
