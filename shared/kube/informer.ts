import { jittered, pause } from '../retry/retry.ts';
import { type KubeClient, type ObjectList, resourcePath, type Selection } from './client.ts';
import { ApiError, hasStatus } from './errors.ts';
import { formatKey, type KubeObject, type ObjectKey, type Resource } from './objects.ts';
import { streamEvents } from './watch-stream.ts';

export interface WatchTuning {
  /** The server ends each watch after this long, and the next one resumes where it stopped. */
  readonly timeoutSec: number;
  /** How late the server may be, in answering a watch or in ending it, before it counts as gone. */
  readonly graceMs: number;
  readonly minBackoffMs: number;
  readonly maxBackoffMs: number;
  /** 0 lists in one request. */
  readonly pageSize: number;
}

const DEFAULT_TUNING: WatchTuning = {
  timeoutSec: 45,
  graceMs: 15_000,
  minBackoffMs: 100,
  maxBackoffMs: 5000,
  pageSize: 500,
};

/** `onChange` and `onDelete` run after the change is stored. What they throw goes to `onError`. */
export interface InformerOptions<T> extends Partial<WatchTuning> {
  readonly selection?: Selection;
  /**
   * Stores only what identifies each object. The callbacks are then the only record of a change,
   * so one that throws gets the change again.
   */
  readonly identityOnly?: boolean;
  onChange?(object: T, previous: T | undefined): void;
  /** A deletion that a list revealed comes with the object as it was stored. */
  onDelete?(object: T): void;
  /** A list has been delivered whole: the first, or one after the server refused our version. */
  onSynced?(): void;
  /** Every change up to this version has been delivered. Never called in the middle of a list. */
  onProgress?(resourceVersion: string): void;
  /** The server has accepted a watch. After an error, it is the first sign of recovery. */
  onOpen?(): void;
  /** A watch ended, with or without an error, and another will follow. */
  onRestart?(): void;
  onError?(error: unknown): void;
}

interface Page<T> {
  readonly items: T[];
  readonly metadata: { resourceVersion: string; continue?: string };
}

/** Reports the selected objects and each change to them, without storing them, until the abort. */
export function watchObjects<T extends KubeObject>(
  client: KubeClient,
  resource: Resource<T>,
  { signal, ...options }: InformerOptions<T> & { readonly signal: AbortSignal },
): Promise<void> {
  return new Informer(client, resource, { ...options, identityOnly: true }).run(signal);
}

/** Lists the selected objects and keeps them current by a watch. It may lag, so writes need preconditions. */
export class Informer<T extends KubeObject> {
  readonly #client: KubeClient;
  readonly #resource: Resource<T>;
  readonly #options: InformerOptions<T> & WatchTuning;
  readonly #objects = new Map<string, T>();
  #version: string | undefined;
  #currentAt = -Infinity;
  #failures = 0;

  constructor(client: KubeClient, resource: Resource<T>, options: InformerOptions<T> = {}) {
    this.#client = client;
    this.#resource = resource;
    this.#options = { ...DEFAULT_TUNING, ...options };
  }

  /** The resourceVersion at which the server held exactly these objects. Absent until a list is whole. */
  get version(): string | undefined {
    return this.#version;
  }

  /**
   * Every change before this `performance.now()` has arrived. It is the start of the last list or
   * watch if that ran to its end, and -Infinity if it did not.
   */
  get currentAt(): number {
    return this.#currentAt;
  }

  get objects(): ReadonlyMap<string, T> {
    return this.#objects;
  }

  get(key: ObjectKey): T | undefined {
    return this.#objects.get(formatKey(key));
  }

  values(): T[] {
    return [...this.#objects.values()];
  }

  /** Takes a list of the same selection in place of its own first one. Call it before `start`. */
  resumeFrom({ items, resourceVersion }: ObjectList<T>): void {
    for (const object of items) this.#changed(object);
    this.#reached(resourceVersion);
  }

  /** Runs in the background. Resolves once the first list is in, or on abort. */
  start(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      this.run(signal, resolve).then(resolve, reject);
    });
  }

  /** Resolves on abort, and retries every failure until then. */
  async run(stop: AbortSignal, onListed?: () => void): Promise<void> {
    // A signal of our own, so that any number of informers can share the caller's.
    const signal = AbortSignal.any([stop]);
    const backoffMs = jittered(this.#options.minBackoffMs, this.#options.maxBackoffMs);
    for (;;) {
      let retryAfterMs = 0;
      try {
        const version = this.#version ?? (await this.#list(signal));
        onListed?.();
        await this.#watch(version, signal);
      } catch (error) {
        this.#currentAt = -Infinity;
        if (signal.aborted) return;
        if (error instanceof ApiError) retryAfterMs = error.retryAfterMs;
        if (isVersionRefused(error)) this.#version = undefined;
        else this.#options.onError?.(error);
      }
      await pause(retryAfterMs + backoffMs(this.#failures++), signal);
      if (signal.aborted) return;
      this.#options.onRestart?.();
    }
  }

  async #list(signal: AbortSignal): Promise<string> {
    const { selection: { namespace, ...selectors } = {}, pageSize } = this.#options;
    const startedAt = performance.now();
    const missing = new Map(this.#objects);
    let page: Page<T> | undefined;
    do {
      signal.throwIfAborted();
      const pending = this.#client.call<Page<T>>({
        method: 'GET',
        path: resourcePath(this.#resource, { namespace }),
        query: { ...selectors, limit: String(pageSize), continue: page?.metadata.continue },
      });
      page = await unlessAborted(pending, signal);
      for (const object of page.items) {
        missing.delete(formatKey(object.metadata));
        this.#changed(object);
      }
    } while (page.metadata.continue);

    for (const object of missing.values()) this.#deleted(object);
    this.#currentAt = startedAt;
    this.#reached(page.metadata.resourceVersion);
    this.#options.onSynced?.();
    return page.metadata.resourceVersion;
  }

  async #watch(resourceVersion: string, signal: AbortSignal): Promise<void> {
    const { selection = {}, timeoutSec, graceMs } = this.#options;
    const startedAt = performance.now();
    let openedAt = Infinity;
    const onOpen = (): void => {
      openedAt = performance.now();
      this.#options.onOpen?.();
    };
    const options = { selection, resourceVersion, timeoutSec, graceMs, signal, onOpen };
    for await (const { type, object } of streamEvents(this.#client, this.#resource, options)) {
      signal.throwIfAborted();
      if (type === 'DELETED') this.#deleted(object);
      else if (type !== 'BOOKMARK') this.#changed(object);
      this.#reached(object.metadata.resourceVersion);
      this.#failures = 0;
    }
    // A server ends a watch early when it is stopping, or when it could not keep up.
    const endedEarly = performance.now() - openedAt < (timeoutSec * 1000) / 2;
    this.#currentAt = endedEarly ? -Infinity : startedAt;
    if (!endedEarly) this.#failures = 0;
  }

  #changed(object: T): void {
    const { uid, resourceVersion } = object.metadata;
    const key = formatKey(object.metadata);
    const known = this.#objects.get(key);
    if (known && known.metadata.uid !== uid) this.#deleted(known);
    else if (known?.metadata.resourceVersion === resourceVersion) return;
    Reflect.deleteProperty(object.metadata, 'managedFields');
    const previous = this.#objects.get(key);
    this.#deliver(
      () => this.#objects.set(key, this.#options.identityOnly ? identityOf(object) : object),
      () => this.#options.onChange?.(object, previous),
    );
  }

  #deleted(object: T): void {
    this.#deliver(
      () => this.#objects.delete(formatKey(object.metadata)),
      () => this.#options.onDelete?.(object),
    );
  }

  #deliver(store: () => void, notify: () => void): void {
    if (this.#options.identityOnly) {
      notify();
      store();
      return;
    }
    store();
    try {
      notify();
    } catch (error) {
      this.#options.onError?.(error);
    }
  }

  #reached(resourceVersion: string): void {
    this.#version = resourceVersion;
    this.#options.onProgress?.(resourceVersion);
  }
}

function identityOf<T extends KubeObject>({ metadata }: T): T {
  const { name, namespace, uid, resourceVersion, creationTimestamp } = metadata;
  return { metadata: { name, namespace, uid, resourceVersion, creationTimestamp } } as T;
}

/** Our version is too old for the server or, after etcd was restored, too new. */
function isVersionRefused(error: unknown): boolean {
  if (hasStatus(error, 504)) return error.message.includes('Too large resource version');
  return hasStatus(error, 410);
}

/** Stops waiting on abort. The call itself keeps the client's deadline. */
function unlessAborted<T>(pending: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(new Error('The watch was stopped.'));
    signal.addEventListener('abort', abort);
    pending.finally(() => signal.removeEventListener('abort', abort)).then(resolve, reject);
  });
}
