import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type RequestListener,
  type ServerResponse,
} from 'node:http';
import type { Logger } from 'pino';
import type { Histogram, Registry } from 'prom-client';
import { MalformedEvent, receiveEvent, type ReceivedEvent } from '../cloudevents/receive.ts';
import { Refusal } from './refusal.ts';
import { withTrace } from './trace.ts';

export const MAX_EVENT_BYTES = 64 * 1024;
const NOT_HANDLED = "The event was not handled. See the function's log.";

/** The request that an event came in. */
export interface Posted {
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

type Metrics = Pick<Registry, 'contentType' | 'metrics'>;

function pathOf({ url = '' }: IncomingMessage): string {
  return url.split('?', 1)[0] ?? '';
}

function answer(response: ServerResponse, status: number, text: string, type = 'text/plain'): void {
  response.writeHead(status, { 'content-type': type }).end(text);
}

/** Serves `/healthz` and `/metrics`, and leaves any other request to `otherwise`. */
export function operationsApp(
  metrics: () => Metrics | Promise<Metrics>,
  otherwise: RequestListener = (_request, response) =>
    answer(response, 404, 'GET /healthz or /metrics.'),
): RequestListener {
  async function scrape(response: ServerResponse): Promise<void> {
    const registry = await metrics();
    answer(response, 200, await registry.metrics(), registry.contentType);
  }

  return (request, response) => {
    const path = request.method === 'GET' || request.method === 'HEAD' ? pathOf(request) : '';
    if (path === '/healthz') response.writeHead(204).end();
    else if (path !== '/metrics') otherwise(request, response);
    else scrape(response).catch(() => answer(response, 500, 'The metrics cannot be read.'));
  };
}

async function eventMetrics(): Promise<{ registry: Registry; durations: Histogram }> {
  const { Histogram, Registry } = await import('prom-client');
  const registry = new Registry();
  const durations = new Histogram<string>({
    name: 'switchyard_event_duration_seconds',
    help: 'Time to handle an event, by HTTP status.',
    labelNames: ['status'],
    registers: [registry],
  });
  return { registry, durations };
}

/** What follows the limit is read and dropped, so that the sender gets to see the refusal. */
function readBody(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const unreadable = (): void => reject(new Refusal(400, 'The body cannot be read.'));
    const tooLarge = (): void =>
      reject(new Refusal(413, `An event may hold at most ${MAX_EVENT_BYTES} bytes.`));
    const { 'content-encoding': encoding = 'identity', 'content-length': length } = request.headers;
    if (encoding.toLowerCase() !== 'identity') unreadable();
    if (Number(length) > MAX_EVENT_BYTES) tooLarge();

    const chunks: Buffer[] = [];
    let bytes = 0;
    request
      .on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > MAX_EVENT_BYTES) tooLarge();
        else chunks.push(chunk);
      })
      .on('end', () => resolve(Buffer.concat(chunks)))
      .on('error', unreadable);
  });
}

/**
 * Also takes one CloudEvent for each POST, and answers only when the work is done. In a path,
 * `:name` stands for any one segment.
 */
export function eventApp(
  handle: (event: ReceivedEvent, posted: Posted) => Promise<void>,
  log: Logger,
  paths = ['/'],
): RequestListener {
  const routes = new RegExp(`^(${paths.join('|').replaceAll(':name', '[^/]+')})$`);
  // Loaded after the first answer, which then need not wait for it.
  let loading: ReturnType<typeof eventMetrics> | undefined;
  const metrics = (): ReturnType<typeof eventMetrics> => (loading ??= eventMetrics());

  async function handleAndLog(event: ReceivedEvent, posted: Posted): Promise<void> {
    const { id, type, subject } = event;
    try {
      await handle(event, posted);
      log.info({ id, type, subject }, 'event handled');
    } catch (error) {
      if (!(error instanceof Refusal))
        log.error({ id, type, subject, err: error }, 'event not handled');
      throw error;
    }
  }

  // Bodies stay short: a long one crashes Knative's dispatcher when it is dead-lettered.
  async function take(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const startedAt = performance.now();
    response.once('finish', () => {
      const seconds = (performance.now() - startedAt) / 1000;
      const status = response.statusCode;
      void metrics().then(({ durations }) => durations.observe({ status }, seconds));
    });
    try {
      const { headers } = request;
      const posted = { path: pathOf(request), headers, body: await readBody(request) };
      const event = receiveEvent(headers, posted.body);
      await withTrace(event.extensions.traceparent, () => handleAndLog(event, posted));
      // Knative retries a 2xx whose body is not a CloudEvent.
      response.writeHead(204).end();
    } catch (error) {
      if (error instanceof Refusal) answer(response, error.status, error.message);
      else if (error instanceof MalformedEvent) answer(response, 400, error.message);
      else answer(response, 503, NOT_HANDLED);
    }
  }

  return operationsApp(
    async () => (await metrics()).registry,
    (request, response) => {
      if (request.method === 'POST' && routes.test(pathOf(request))) void take(request, response);
      else answer(response, 404, `POST events to ${paths.join(' or ')}.`);
    },
  );
}

export function listeningPort(): number {
  return Number(process.env.PORT ?? 8080);
}

/** Listens until told to stop, then lets open requests finish. */
export async function listenUntil(app: RequestListener, stopping: AbortSignal): Promise<void> {
  const server = createServer(app).listen({
    port: listeningPort(),
    host: process.env.HOST,
  });
  // The proxy in front decides when an idle connection ends.
  server.keepAliveTimeout = 0;
  let openRequests = 0;
  server.prependListener('request', (_request, response) => {
    openRequests++;
    response.once('close', () => openRequests--);
  });
  await once(server, 'listening');
  if (!stopping.aborted) await once(stopping, 'abort');
  // Node does not count a connection that never sent a request as idle, and would wait for it.
  const sweep = setInterval(() => {
    if (openRequests === 0) server.closeAllConnections();
    else server.closeIdleConnections();
  }, 50);
  await once(server.close(), 'close');
  clearInterval(sweep);
}
