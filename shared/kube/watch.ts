import { setTimeout as sleep } from 'node:timers/promises';
import { type KubeClient, resourcePath, type Selection } from './client.ts';
import { hasStatus } from './errors.ts';
import { formatKey, type KubeObject, type Resource } from './objects.ts';
import { streamEvents } from './watch-stream.ts';

export interface WatchTuning {
  /** The server ends each watch after this long, and the next one resumes where it stopped. */
  readonly timeoutSec: number;
  /** How late the server may be, in answering a watch or in ending it, before it counts as gone. */
  readonly graceMs: number;
  readonly minBackoffMs: number;
  readonly maxBackoffMs: number;
  readonly pageSize: number;
}

const DEFAULT_TUNING: WatchTuning = {
  timeoutSec: 45,
  graceMs: 15_000,
  minBackoffMs: 100,
  maxBackoffMs: 5000,
  pageSize: 500,
};

/** If `onChange` or `onDelete` throws, the error is reported and the change is delivered again. */
export interface WatchOptions<T extends KubeObject> extends Partial<WatchTuning> {
  readonly selection?: Selection;
  readonly signal: AbortSignal;
  onChange(object: T): void;
  /** A deletion that a list revealed comes with the object's identifying metadata alone. */
  onDelete(object: KubeObject): void;
  /** A list has been delivered whole: the first, or one after the server lost our place. */
  onSynced?(resourceVersion: string): void;
  /** Every change up to this version has been delivered. Never called in the middle of a list. */
  onProgress?(resourceVersion: string): void;
  /** The server has accepted a watch. After an error, it is the first sign of recovery. */
  readonly onOpen?: () => void;
  /** A watch ended, with or without an error, and another will follow. */
  onRestart?(): void;
  onError?(error: unknown): void;
}

interface Page<T> {
  readonly items: T[];
  readonly metadata: { resourceVersion: string; continue?: string };
}

/** Reports the selected objects, then each change to them, until the signal aborts. */
export function watchObjects<T extends KubeObject>(
  client: KubeClient,
  resource: Resource<T>,
  options: WatchOptions<T>,
): Promise<void> {
  return new Watcher(client, resource, options).run();
}

class Watcher<T extends KubeObject> {
  readonly #client: KubeClient;
  readonly #resource: Resource<T>;
  readonly #options: WatchOptions<T> & WatchTuning;
  readonly #signal: AbortSignal;
  readonly #stubs = new Map<string, KubeObject>();
  #version: string | undefined;
  #failures = 0;

  constructor(client: KubeClient, resource: Resource<T>, options: WatchOptions<T>) {
    this.#client = client;
    this.#resource = resource;
    this.#options = { ...DEFAULT_TUNING, ...options };
    // A signal of our own, so that any number of watches can share the caller's.
    this.#signal = AbortSignal.any([options.signal]);
  }

  async run(): Promise<void> {
    for (;;) {
      try {
        await this.#watch(this.#version ?? (await this.#list()));
      } catch (error) {
        if (this.#signal.aborted) return;
        if (lostOurPlace(error)) this.#version = undefined;
        else this.#options.onError?.(error);
      }
      await this.#backOff();
      if (this.#signal.aborted) return;
      this.#options.onRestart?.();
    }
  }

  async #list(): Promise<string> {
    const { selection: { namespace, ...selectors } = {}, pageSize } = this.#options;
    const missing = new Map(this.#stubs);
    let page: Page<T> | undefined;
    do {
      const pending = this.#client.call<Page<T>>({
        method: 'GET',
        path: resourcePath(this.#resource, { namespace }),
        query: { ...selectors, limit: String(pageSize), continue: page?.metadata.continue },
      });
      page = await unlessAborted(pending, this.#signal);
      for (const object of page.items) {
        missing.delete(formatKey(object.metadata));
        this.#changed(object);
      }
    } while (page.metadata.continue);

    for (const stub of missing.values()) this.#deleted(stub);
    const { resourceVersion } = page.metadata;
    this.#reached(resourceVersion);
    this.#options.onSynced?.(resourceVersion);
    return resourceVersion;
  }

  async #watch(resourceVersion: string): Promise<void> {
    const { selection = {}, timeoutSec, graceMs, onOpen } = this.#options;
    const signal = this.#signal;
    const options = { selection, resourceVersion, timeoutSec, graceMs, signal, onOpen };
    const startedAt = performance.now();
    for await (const { type, object } of streamEvents(this.#client, this.#resource, options)) {
      signal.throwIfAborted();
      if (type === 'DELETED') this.#deleted(object);
      else if (type !== 'BOOKMARK') this.#changed(object);
      this.#reached(object.metadata.resourceVersion);
      this.#failures = 0;
    }
    // A quiet watch that ran its course is healthy. One that ends at once must not spin.
    if (performance.now() - startedAt > (timeoutSec * 1000) / 2) this.#failures = 0;
  }

  #changed(object: T): void {
    const { name, namespace, uid, resourceVersion, creationTimestamp } = object.metadata;
    const key = formatKey(object.metadata);
    const known = this.#stubs.get(key);
    if (known && known.metadata.uid !== uid) this.#deleted(known);
    else if (known?.metadata.resourceVersion === resourceVersion) return;
    this.#options.onChange(object);
    this.#stubs.set(key, {
      metadata: { name, namespace, uid, resourceVersion, creationTimestamp },
    });
  }

  #deleted(object: KubeObject): void {
    this.#options.onDelete(object);
    this.#stubs.delete(formatKey(object.metadata));
  }

  #reached(resourceVersion: string): void {
    this.#version = resourceVersion;
    this.#options.onProgress?.(resourceVersion);
  }

  async #backOff(): Promise<void> {
    const { minBackoffMs, maxBackoffMs } = this.#options;
    const ceiling = Math.min(maxBackoffMs, minBackoffMs * 2 ** this.#failures++);
    const delayMs = (ceiling * (1 + Math.random())) / 2;
    await sleep(delayMs, undefined, { signal: this.#signal }).catch(() => undefined);
  }
}

/** Our version is too old for the server or, after etcd was restored, too new. */
function lostOurPlace(error: unknown): boolean {
  if (hasStatus(error, 504)) return error.message.includes('Too large resource version');
  return hasStatus(error, 410);
}

/** Stops waiting on abort. The call itself keeps the client's deadline. */
function unlessAborted<T>(pending: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(new Error('The watch was stopped.'));
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    pending.finally(() => signal.removeEventListener('abort', abort)).then(resolve, reject);
  });
}
