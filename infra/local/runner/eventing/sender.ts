import { request, type Agent, type IncomingMessage } from 'node:http';
import { keepAliveAgent, readBody } from '../http.ts';
import { pause, timerMs } from '../pause.ts';
import { messageOf } from '../problem.ts';
import { isRetryable, type Schedule } from './delivery.ts';
import { binaryHeaders, MAX_EVENT_BYTES, parseEvent, type Event } from './event.ts';

export const CONNECTIONS_PER_SUBSCRIBER = 128;

/** An event on its way, with what its publisher's request carries along. */
export interface Parcel {
  readonly event: Event;
  readonly headers: Record<string, string>;
  /** Cancels the delivery. */
  readonly signal: AbortSignal;
}

export interface Failure {
  readonly ok: false;
  readonly status: number;
  readonly cause: string;
  /** Absent after a timeout or an invalid reply, whose dead letters say nothing of the error. */
  readonly body?: Buffer;
}

export type Outcome = { readonly ok: true; readonly reply?: Event } | Failure;

/** Posts events over a bounded pool of connections for each destination. */
export class Sender {
  // One pool per URL, not per origin: a Broker that feeds another must not wait for itself.
  readonly #agents = new Map<string, Agent>();

  async send(url: string, parcel: Parcel, schedule: Schedule): Promise<Outcome> {
    for (let retry = 0; ; retry++) {
      const outcome = await this.#attempt(url, parcel, schedule.timeoutMs);
      if (outcome.ok || !isRetryable(outcome.status) || retry >= schedule.retries) return outcome;
      await pause(schedule.waitMs(retry), parcel.signal);
      if (parcel.signal.aborted) return outcome;
    }
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }

  #attempt(url: string, { event, headers, signal }: Parcel, timeoutMs?: number): Promise<Outcome> {
    const agent = this.#agents.get(url) ?? keepAliveAgent(CONNECTIONS_PER_SUBSCRIBER);
    this.#agents.set(url, agent);
    let timer: NodeJS.Timeout | undefined;
    return new Promise<Outcome>((resolve) => {
      const broken = (error: unknown): void => {
        const cause = messageOf(error);
        resolve({ ok: false, status: 500, cause, body: Buffer.from(cause) });
      };
      const outgoing = request(url, {
        method: 'POST',
        headers: { ...headers, ...binaryHeaders(event), prefer: 'reply' },
        agent,
        signal,
      });
      outgoing.on('response', (response) => void judge(response).then(resolve, broken));
      // After a 101, Node reports neither a response nor an error.
      outgoing.on('upgrade', (_response, socket) => {
        socket.destroy();
        resolve({ ok: false, status: 101, cause: 'HTTP 101', body: Buffer.alloc(0) });
      });
      outgoing.on('error', broken).end(event.data);
      if (timeoutMs) {
        timer = setTimeout(() => {
          resolve({ ok: false, status: 504, cause: `no answer within ${timeoutMs} ms` });
          outgoing.destroy();
        }, timerMs(timeoutMs));
      }
    }).finally(() => clearTimeout(timer));
  }
}

async function judge(response: IncomingMessage): Promise<Outcome> {
  const status = response.statusCode ?? 0;
  const body = await readBody(response, MAX_EVENT_BYTES).catch((error: unknown) => {
    response.destroy();
    throw error;
  });
  if (status < 200 || status > 299) return { ok: false, status, cause: `HTTP ${status}`, body };
  if (body.length === 0 && !response.headers['ce-specversion']) return { ok: true };
  try {
    return { ok: true, reply: parseEvent(response.headers, body) };
  } catch {
    return { ok: false, status: 502, cause: `HTTP ${status} with a body that is no CloudEvent` };
  }
}
