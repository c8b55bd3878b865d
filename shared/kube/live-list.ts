import { EventEmitter, once } from 'node:events';
import type { KubeClient, Selection } from './client.ts';
import { formatKey, type KubeObject, type Resource } from './objects.ts';
import { streamEvents } from './watch-stream.ts';

export interface LiveListTuning {
  /** Each watch that runs its course proves that all the server had for it at its start has come. */
  readonly watchSec: number;
  /** With no newer proof than this, the objects are listed again. */
  readonly trustMs: number;
  /** And after this long in any case, since a server's own cache may stall with no sign. */
  readonly maxAgeMs: number;
  /** How long a read waits for the watch to reach an expected version. */
  readonly catchUpMs: number;
  /** The watch ends this long after the last read. */
  readonly lingerMs: number;
}

const DEFAULT_TUNING: LiveListTuning = {
  watchSec: 2,
  trustMs: 8000,
  maxAgeMs: 120_000,
  catchUpMs: 1000,
  lingerMs: 60_000,
};

/** One list, and the watches that follow it. */
interface Run<T> {
  readonly objects: Map<string, T>;
  readonly ended: AbortController;
  readonly listedAt: number;
  version: string;
  provenAt: number;
}

/** A list that a watch keeps current while it is in use. In any doubt, it lists again. */
export class LiveList<T extends KubeObject> {
  readonly #client: KubeClient;
  readonly #resource: Resource<T>;
  readonly #selection: Selection;
  readonly #tuning: LiveListTuning;
  readonly #progress = new EventEmitter();
  #run: Run<T> | undefined;
  #expected = 0n;
  #readAt = 0;

  constructor(
    client: KubeClient,
    resource: Resource<T>,
    selection: Selection,
    tuning: Partial<LiveListTuning> = {},
  ) {
    this.#client = client;
    this.#resource = resource;
    this.#selection = selection;
    this.#tuning = { ...DEFAULT_TUNING, ...tuning };
  }

  /** The objects, by key. */
  async read(): Promise<Map<string, T>> {
    const expected = this.#expected;
    this.#expected = 0n;
    this.#readAt = performance.now();
    const run = this.#run;
    const isTrusted =
      run &&
      (await this.#reaches(run, expected)) &&
      !run.ended.signal.aborted &&
      performance.now() - run.listedAt < this.#tuning.maxAgeMs &&
      performance.now() - run.provenAt < this.#tuning.trustMs;
    return new Map((isTrusted ? run : await this.#list()).objects);
  }

  /** The next read shows every change up to this version. */
  expect(version: bigint): void {
    if (version > this.#expected) this.#expected = version;
  }

  /** Takes a version of a listed object ahead of the watch. */
  update(object: T): void {
    if (this.#run?.objects.has(formatKey(object.metadata))) store(this.#run, object);
  }

  /** The next read lists. */
  discard(): void {
    this.#run?.ended.abort();
    this.#run = undefined;
  }

  async #reaches(run: Run<T>, version: bigint): Promise<boolean> {
    let signal: AbortSignal | undefined;
    while (BigInt(run.version) < version) {
      signal ??= AbortSignal.timeout(this.#tuning.catchUpMs);
      if (signal.aborted || run.ended.signal.aborted) return false;
      await once(this.#progress, 'progress', { signal }).catch(() => undefined);
    }
    return true;
  }

  async #list(): Promise<Run<T>> {
    const provenAt = performance.now();
    const { items, resourceVersion } = await this.#client.list(this.#resource, this.#selection);
    const ended = new AbortController();
    const run = {
      objects: new Map<string, T>(),
      ended,
      version: resourceVersion,
      listedAt: provenAt,
      provenAt,
    };
    for (const item of items) store(run, item);
    this.discard();
    this.#run = run;
    // A watch that fails costs no more than the next read's list, which reports what lasts.
    void this.#follow(run)
      .catch(() => undefined)
      .then(() => {
        ended.abort();
        if (this.#run === run) this.#run = undefined;
        this.#progress.emit('progress');
      });
    return run;
  }

  async #follow(run: Run<T>): Promise<void> {
    const { watchSec, trustMs, lingerMs } = this.#tuning;
    do {
      const startedAt = performance.now();
      let openedAt = Infinity;
      const events = streamEvents(this.#client, this.#resource, {
        selection: this.#selection,
        resourceVersion: run.version,
        timeoutSec: watchSec,
        graceMs: trustMs,
        signal: run.ended.signal,
        onOpen: () => (openedAt = performance.now()),
      });
      for await (const { type, object } of events) {
        if (type === 'DELETED') run.objects.delete(formatKey(object.metadata));
        else if (type !== 'BOOKMARK') store(run, object);
        run.version = object.metadata.resourceVersion;
        this.#progress.emit('progress');
      }
      // A server ends a watch early when it is stopping, or when it could not keep up.
      if (performance.now() - openedAt < watchSec * 500) return;
      run.provenAt = startedAt;
    } while (performance.now() - this.#readAt < lingerMs);
  }
}

function store<T extends KubeObject>({ objects }: Run<T>, object: T): void {
  const key = formatKey(object.metadata);
  const known = objects.get(key)?.metadata.resourceVersion;
  if (known && BigInt(known) >= BigInt(object.metadata.resourceVersion)) return;
  Reflect.deleteProperty(object.metadata, 'managedFields');
  objects.set(key, object);
}
