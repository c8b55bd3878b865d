import { EventEmitter, once } from 'node:events';
import { readFile } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Agent, createServer, request } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ControlPlane } from '../../infra/local/control-plane/control-plane.ts';
import { layoutOf } from '../../infra/local/control-plane/files.ts';
import type { Dice } from '../support/dice.ts';

const LEDGER = /\/configmaps\/[\w-]*-ledger(\?|$)/;

/** Stands between Switchyard's Pods and the API server. Their own tokens pass through it. */
export class ApiProxy {
  /** Some writes are held up, and some lose their answer. */
  unreliable = false;
  /** Until then, most requests get 429. */
  throttledUntil = 0;
  /** Makes each write of the ledger unconditional, as if its precondition had been left out. */
  sabotaged = false;
  readonly counts = { throttled: 0, delayed: 0, unanswered: 0 };
  #close = () => {};
  #trap: { matches: (body: string) => boolean; spring?: () => Promise<void> } | undefined;

  constructor(readonly dice: Dice) {}

  async start(plane: ControlPlane, dir: string) {
    const { credentials } = layoutOf(dir);
    const read = (name: string) => readFile(join(credentials, name));
    const agent = new Agent({ ca: plane.caCertificate, keepAlive: true });
    const identity = {
      cert: await read('kube-apiserver.crt'),
      key: await read('kube-apiserver.key'),
    };
    const server = createServer(identity, (incoming, response) => {
      this.#pass(incoming, response, { url: plane.server, agent }).catch(() => response.destroy());
    });
    server.keepAliveTimeout = 0;
    await once(server.listen(0, '127.0.0.1'), 'listening');
    this.#close = () => {
      server.close().closeAllConnections();
      agent.destroy();
    };
    return `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  /** Holds the first such write. Any more get a conflict meanwhile, so that their senders think again. */
  trapLedgerWrite(matches: (body: string) => boolean) {
    const signals = new EventEmitter();
    const spring = async () => {
      signals.emit('caught');
      await once(signals, 'released');
    };
    this.#trap = { matches, spring };
    return {
      caught: once(signals, 'caught').then(() => true),
      release: () => {
        this.#trap = undefined;
        signals.emit('released');
      },
    };
  }

  close() {
    this.#close();
  }

  async #pass(
    incoming: IncomingMessage,
    response: ServerResponse,
    to: { url: string; agent: Agent },
  ) {
    const { method = '', url = '' } = incoming;
    const { host, ...headers } = incoming.headers;
    let body = await text(incoming);
    if (Date.now() < this.throttledUntil && this.dice.chance(0.8)) {
      this.counts.throttled++;
      response
        .writeHead(429, { 'retry-after': '1' })
        .end('Too many requests, please try again later.');
      return;
    }

    const isLedger = method === 'PUT' && LEDGER.test(url);
    const trap = this.#trap;
    if (isLedger && trap?.matches(body)) {
      const { spring } = trap;
      trap.spring = undefined;
      await (spring ? spring() : sleep(300));
      if (!spring) {
        response.writeHead(409).end('{"reason":"Conflict"}');
        return;
      }
    }
    const isAtRisk = this.unreliable && method !== 'GET' && !trap;
    if (isLedger && this.sabotaged)
      body = body.replace(/"resourceVersion":"\d+"/, '"resourceVersion":""');
    // A late write is the hardest case for a second replica, so the ledger's are late most often.
    if (isAtRisk && this.dice.chance(isLedger ? 0.15 : 0.02)) {
      this.counts.delayed++;
      await sleep(this.dice.between(100, 4000));
    }
    const losesAnswer = isAtRisk && this.dice.chance(0.01);

    headers['content-length'] = String(Buffer.byteLength(body));
    const outgoing = request(to.url + url, { method, headers, agent: to.agent }).end(body);
    outgoing.on('error', () => response.destroy());
    const [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
    if (losesAnswer) {
      this.counts.unanswered++;
      answer.resume();
      response.destroy();
      return;
    }
    response.writeHead(answer.statusCode!, answer.headers).flushHeaders();
    pipeline(answer, response, () => undefined);
  }
}
