import express, { type ErrorRequestHandler, type Express, type Request } from 'express';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { Logger } from 'pino';
import { Histogram, Registry } from 'prom-client';
import { MalformedEvent, receiveEvent, type ReceivedEvent } from '../cloudevents/receive.ts';
import { Refusal } from './refusal.ts';
import { withTrace } from './trace.ts';

export const MAX_EVENT_BYTES = 64 * 1024;
const NOT_HANDLED = "The event was not handled. See the function's log.";

/** Serves `/healthz` and `/metrics`. */
export function operationsApp(registry: Registry): Express {
  const app = express().disable('x-powered-by').disable('etag');
  app.get('/healthz', (_request, response) => response.status(204).end());
  app.get('/metrics', async (_request, response) =>
    response.type(registry.contentType).send(await registry.metrics()),
  );
  return app;
}

/** Also takes one CloudEvent for each POST, and answers only when the work is done. */
export function eventApp(
  handle: (event: ReceivedEvent, request: Request) => Promise<void>,
  log: Logger,
  paths = ['/'],
): Express {
  const registry = new Registry();
  const durations = new Histogram({
    name: 'switchyard_event_duration_seconds',
    help: 'Time to handle an event, by HTTP status.',
    labelNames: ['status'],
    registers: [registry],
  });
  // Bodies stay short: a long one crashes Knative's dispatcher when it is dead-lettered.
  const refuse: ErrorRequestHandler = (
    error: Error & { status?: number; expose?: boolean },
    _request,
    response,
    next,
  ) => {
    const answer = (status: number, text: string): void =>
      void response.status(status).type('text').send(text);
    if (response.headersSent) next(error);
    else if (error instanceof Refusal) answer(error.status, error.message);
    else if (error instanceof MalformedEvent) answer(400, error.message);
    else if (error.expose && error.status === 413)
      answer(413, `An event may hold at most ${MAX_EVENT_BYTES} bytes.`);
    else if (error.expose) answer(400, 'The body cannot be read.');
    else answer(503, NOT_HANDLED);
  };
  async function handleAndLog(event: ReceivedEvent, request: Request): Promise<void> {
    const { id, type, subject } = event;
    try {
      await handle(event, request);
      log.info({ id, type, subject }, 'event handled');
    } catch (error) {
      if (error instanceof Refusal) throw error;
      log.error({ id, type, subject, err: error }, 'event not handled');
      throw new Refusal(503, NOT_HANDLED);
    }
  }
  return operationsApp(registry)
    .post(paths, (_request, response, next) => {
      const stop = durations.startTimer();
      response.once('finish', () => stop({ status: response.statusCode }));
      next();
    })
    .post(
      paths,
      express.raw({ type: () => true, limit: MAX_EVENT_BYTES, inflate: false }),
      async (request, response) => {
        const body = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
        const event = receiveEvent(request.headers, body);
        await withTrace(event.extensions.traceparent, () => handleAndLog(event, request));
        // Knative retries a 2xx whose body is not a CloudEvent.
        response.status(204).end();
      },
    )
    .use((_request, response) =>
      response
        .status(404)
        .type('text')
        .send(`POST events to ${paths.join(' or ')}.`),
    )
    .use(refuse);
}

export function listeningPort(): number {
  return Number(process.env.PORT ?? 8080);
}

/** Listens until told to stop, then lets open requests finish. */
export async function listenUntil(app: Express, stopping: AbortSignal): Promise<void> {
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
