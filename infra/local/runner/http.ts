import { Agent, type IncomingMessage, type ServerResponse } from 'node:http';
import { Refusal } from '../../../shared/runtime/refusal.ts';

export const LOOPBACK = '127.0.0.1';

export { Refusal };

export function refuse(response: ServerResponse, status: number, message: string): void {
  if (response.headersSent) response.destroy();
  else response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(message);
}

/** Refuses as soon as the limit is passed, and discards the rest so that the answer gets through. */
export function readBody(message: IncomingMessage, limitBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    message.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limitBytes) chunks.push(chunk);
      else reject(new Refusal(413, `The body is over ${limitBytes} bytes. Send a smaller event.`));
    });
    message.on('end', () => resolve(Buffer.concat(chunks)));
    message.on('error', reject);
  });
}

/** Drops idle sockets before a Node server does at 5 s, so that none is reused as it closes. */
export function keepAliveAgent(maxSockets = Infinity): Agent {
  return new Agent({ keepAlive: true, timeout: 4_000, maxSockets });
}
