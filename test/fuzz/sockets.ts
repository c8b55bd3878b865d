import fc from 'fast-check';
import { once } from 'node:events';
import {
  Agent,
  request,
  type IncomingMessage,
  type OutgoingHttpHeaders,
  type RequestOptions,
} from 'node:http';
import { connect, type AddressInfo, type Server, type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { CRASH, fuzz } from './fuzz.ts';
import { mutated } from './generators.ts';

export const LOOPBACK = '127.0.0.1';

export const SWITCHING_PROTOCOLS =
  'HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: h2c\r\n\r\n';

const agent = new Agent({ keepAlive: true });
afterAll(() => agent.destroy());

/** Listens on a free port until the file's tests have ended. */
export async function portOf(server: Server) {
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket));
  });
  afterAll(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  return (server.address() as AddressInfo).port;
}

export interface Call {
  readonly method?: string;
  readonly path?: string;
  readonly headers?: OutgoingHttpHeaders;
  readonly body?: string | Buffer;
}

export interface Answer {
  readonly status: number;
  readonly text: string;
}

/** Node itself refuses any other character in a path or a header. */
const forPath = (path: string) =>
  path.replace(/[^!-~]+/g, (text) => Buffer.from(text).toString('hex').replace(/../g, '%$&'));
const forHeader = (value: unknown) => String(value).replace(/[^ -~\x80-\xff]/g, '\xe9');

/** One well-framed request. */
export async function send(
  port: number,
  { method = 'POST', path = '/', headers = {}, body }: Call,
  transport = (options: RequestOptions) => request({ ...options, agent }),
): Promise<Answer> {
  const outgoing = transport({
    ...{ host: LOOPBACK, port, method },
    path: forPath(path.startsWith('/') ? path : `/${path}`),
    headers: Object.fromEntries(
      Object.entries({
        ...(body && !headers['transfer-encoding'] && { 'content-length': Buffer.byteLength(body) }),
        ...headers,
      }).map(([name, value]) => [name, forHeader(value)]),
    ),
  });
  const [response] = (await once(outgoing.end(body), 'response')) as [IncomingMessage];
  return { status: response.statusCode!, text: await text(response) };
}

/** Whether it is a success. Anything else must be the caller's fault, and say why. */
export function isAccepted({ status, text: reason }: Answer) {
  if (status < 300) return true;
  if (status < 400 || status > 499 || !reason || CRASH.test(reason))
    throw new Error(`Unclear answer: ${status} ${reason.slice(0, 200)}`);
  return false;
}

/** Throws the answer to a body that is too large, for `expectLimit`. */
export function unlessTooLarge(answer: Answer, status: number) {
  if (answer.status === 413) throw new Error(answer.text);
  expect(answer.status).toBe(status);
}

const FRAMING_REFUSED = /^HTTP\/1\.1 4\d\d [\w ]+\r\nConnection: close\r\n\r\n$/;

/** Damages a request's very bytes. The server must close each connection, and never answer 5xx. */
export function fuzzFraming(
  port: number,
  { method = 'POST', path = '/', headers = {}, body = '' }: Call,
  { runs = 40, dial = (): Socket => connect(port, LOOPBACK) } = {},
) {
  const content = String(body);
  const fields = Object.entries({ host: LOOPBACK, ...headers }).map(
    ([name, value]) => `${name}: ${String(value)}\r\n`,
  );
  const head = `${method} ${path} HTTP/1.1\r\n${fields.join('')}`;
  const sized = `${head}content-length: ${content.length}\r\n\r\n${content}`;
  const chunked = `${head}transfer-encoding: chunked\r\n\r\n${content.length.toString(16)}\r\n${content}\r\n0\r\n\r\n`;
  const unusual = fc.constantFrom(
    `${head}x: ${'a'.repeat(20_000)}\r\n\r\n`,
    `${head}content-length: 9999999999\r\n\r\n${content}`,
    `${head}content-length: 1\r\ncontent-length: 2\r\n\r\nab`,
    `${head}connection: upgrade\r\nupgrade: h2c\r\n\r\n`,
    'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n',
  );
  const requests = fc.oneof(
    { weight: 5, arbitrary: mutated(sized, chunked, sized + sized) },
    { weight: 1, arbitrary: unusual },
  );
  return fuzz(
    requests,
    async (raw) => {
      let reply = '';
      const socket = dial().setEncoding('latin1');
      socket.on('data', (chunk: string) => (reply += chunk)).on('error', () => undefined);
      await new Promise((resolve) => socket.end(raw).on('close', resolve));
      expect(reply).not.toMatch(/^HTTP\/1\.1 5/m);
      return !FRAMING_REFUSED.test(reply);
    },
    { runs },
  );
}
