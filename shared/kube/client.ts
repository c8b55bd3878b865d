import type { IncomingMessage } from 'node:http';
import { Agent, request, type RequestOptions } from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Connection } from './connection.ts';
import { ApiError, hasStatus } from './errors.ts';
import type { Draft, KubeObject, ObjectKey, Resource } from './objects.ts';

export interface Selection {
  /** Absent means every namespace. */
  readonly namespace?: string;
  readonly labelSelector?: string;
  readonly fieldSelector?: string;
}

export interface ObjectList<T> {
  readonly items: T[];
  readonly resourceVersion: string;
}

export interface ApiRequest {
  readonly method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  readonly query?: Record<string, string | undefined>;
  readonly body?: unknown;
  readonly contentType?: string;
  /** Replaces the default deadline. */
  readonly signal?: AbortSignal;
}

const PATCH_TYPES = {
  merge: 'application/merge-patch+json',
  json: 'application/json-patch+json',
  strategic: 'application/strategic-merge-patch+json',
  apply: 'application/apply-patch+yaml',
} as const;

export interface PatchOptions {
  readonly type: keyof typeof PATCH_TYPES;
  readonly subresource?: string;
}

const REQUEST_TIMEOUT_MS = 30_000;
const THROTTLED_ATTEMPTS = 4;
const MOST_CONNECTIONS = 64;
const FIRST_EVENT_MS = 250;

export function resourcePath(
  resource: Resource,
  key: Partial<ObjectKey> = {},
  subresource?: string,
): string {
  const root = resource.apiVersion.includes('/') ? 'apis' : 'api';
  const scope = resource.namespaced && key.namespace ? ['namespaces', key.namespace] : [];
  const segments = [...scope, resource.plural, key.name, subresource].filter(
    (part) => part !== undefined,
  );
  if (segments.some((part) => ['', '.', '..'].includes(part))) {
    throw new ApiError(400, 'BadRequest', `"${key.name ?? ''}" is not a ${resource.kind} name.`);
  }
  return `/${root}/${resource.apiVersion}/${segments.map(encodeURIComponent).join('/')}`;
}

/**
 * The one adapter to Kubernetes. Objects stay plain JSON, so fields that we do not know survive our
 * writes, and connections are kept alive.
 */
export class KubeClient {
  readonly #connection: Connection;
  readonly #fieldManager: string;
  readonly #agent: Agent;

  constructor(connection: Connection, fieldManager = 'switchyard') {
    this.#connection = connection;
    this.#fieldManager = fieldManager;
    this.#agent = new Agent({
      ...connection.tls,
      keepAlive: true,
      maxSockets: MOST_CONNECTIONS,
      timeout: 60_000,
    });
  }

  /** Resolves to undefined when the object does not exist. */
  async get<T extends KubeObject>(resource: Resource<T>, key: ObjectKey): Promise<T | undefined> {
    try {
      return await this.call<T>({ method: 'GET', path: resourcePath(resource, key) });
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      throw error;
    }
  }

  async list<T extends KubeObject>(
    resource: Resource<T>,
    selection: Selection = {},
  ): Promise<ObjectList<T>> {
    const { namespace, labelSelector, fieldSelector } = selection;
    const list = await this.call<{ items: T[]; metadata: { resourceVersion: string } }>({
      method: 'GET',
      path: resourcePath(resource, { namespace }),
      query: { labelSelector, fieldSelector },
    });
    return { items: list.items, resourceVersion: list.metadata.resourceVersion };
  }

  create<T extends KubeObject>(resource: Resource<T>, draft: Draft<T>): Promise<T> {
    const path = resourcePath(resource, { namespace: draft.metadata.namespace });
    return this.#write({ method: 'POST', path, body: typed(resource, draft) });
  }

  /** Fails with 409 unless the object's resourceVersion and UID are still current. */
  update<T extends KubeObject>(
    resource: Resource<T>,
    object: T,
    subresource?: 'status',
  ): Promise<T> {
    const path = resourcePath(resource, object.metadata, subresource);
    // They are half of an object, and the API server keeps its own when none are sent.
    const metadata = { ...object.metadata, managedFields: undefined };
    return this.#write({ method: 'PUT', path, body: typed(resource, { ...object, metadata }) });
  }

  patch<T extends KubeObject>(
    resource: Resource<T>,
    key: ObjectKey,
    body: unknown,
    options: PatchOptions,
  ): Promise<T> {
    const path = resourcePath(resource, key, options.subresource);
    return this.#write({ method: 'PATCH', path, body, contentType: PATCH_TYPES[options.type] });
  }

  /** Deletes that very object, never a successor of the same name. A missing one is no error. */
  async delete(resource: Resource, { metadata }: KubeObject, options: object = {}): Promise<void> {
    try {
      const { preconditions } = options as { preconditions?: object };
      const body = { ...options, preconditions: { uid: metadata.uid, ...preconditions } };
      await this.call({ method: 'DELETE', path: resourcePath(resource, metadata), body });
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
  }

  async call<T>(apiRequest: ApiRequest): Promise<T> {
    return JSON.parse(await text(await this.open(apiRequest))) as T;
  }

  /** The body of a successful response, unread. */
  async open(apiRequest: ApiRequest): Promise<IncomingMessage> {
    let rejected = false;
    for (let attempt = 1; ; attempt++) {
      const response = await this.#send(apiRequest, await this.#connection.headers(rejected));
      const status = response.statusCode ?? 0;
      if (status >= 200 && status < 300) return response;

      const error = toApiError(status, await text(response));
      // Flow control answers in plain text. A refused eviction has a reason, and is not retried.
      const throttled = status === 429 && error.reason === '' && attempt < THROTTLED_ATTEMPTS;
      if (status === 401 && !rejected) rejected = true;
      else if (throttled) await sleep(100 * 2 ** attempt);
      else throw error;
    }
  }

  /** A handshake costs more than a read, so a process that has just started makes do with two. */
  startSlowly(): void {
    this.#agent.maxSockets = 2;
    setTimeout(() => (this.#agent.maxSockets = MOST_CONNECTIONS), FIRST_EVENT_MS).unref();
  }

  close(): void {
    this.#agent.destroy();
  }

  #write<T>(apiRequest: ApiRequest): Promise<T> {
    return this.call<T>({ ...apiRequest, query: { fieldManager: this.#fieldManager } });
  }

  #send(apiRequest: ApiRequest, credentials: Record<string, string>): Promise<IncomingMessage> {
    const { method, path, query = {}, body, contentType = 'application/json' } = apiRequest;
    const url = new URL(this.#connection.server.replace(/\/$/, '') + path);
    for (const [name, value] of Object.entries(query)) if (value) url.searchParams.set(name, value);
    const payload = body === undefined ? '' : JSON.stringify(body);
    const headers = {
      ...credentials,
      accept: 'application/json',
      'user-agent': this.#fieldManager,
      ...(payload && { 'content-type': contentType, 'content-length': Buffer.byteLength(payload) }),
    };
    const signal = apiRequest.signal ?? AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    return exchange(url, { method, headers, signal, agent: this.#agent }, payload);
  }
}

/**
 * A kept-alive socket may have died unnoticed, and a read then moves on to the next. A write does
 * not, since it may have taken effect.
 */
async function exchange(
  url: URL,
  options: RequestOptions,
  payload: string,
): Promise<IncomingMessage> {
  for (;;) {
    const outgoing = request(url, options);
    try {
      return await new Promise((resolve, reject) => {
        outgoing.on('response', resolve).on('error', reject).end(payload);
      });
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      const wasStale = outgoing.reusedSocket && (code === 'ECONNRESET' || code === 'EPIPE');
      if (!wasStale || options.method !== 'GET') throw error;
    }
  }
}

/** Items of a list lack their kind, which a write needs. */
function typed(resource: Resource, object: object): object {
  return { ...object, apiVersion: resource.apiVersion, kind: resource.kind };
}

function toApiError(status: number, body: string): ApiError {
  try {
    const parsed = JSON.parse(body) as { reason?: string; message?: string };
    return new ApiError(status, parsed.reason ?? '', parsed.message ?? `HTTP ${status}`);
  } catch {
    return new ApiError(status, '', `HTTP ${status}: ${body.slice(0, 200)}`);
  }
}
