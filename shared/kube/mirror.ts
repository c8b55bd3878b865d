import type { KubeClient, Selection } from './client.ts';
import { formatKey, type KubeObject, type ObjectKey, type Resource } from './objects.ts';
import { watchObjects, type WatchTuning } from './watch.ts';

/** Callbacks run after the mirror has taken the change. What they throw goes to `onError`. */
export interface MirrorOptions<T> {
  readonly selection?: Selection;
  readonly tuning?: Partial<WatchTuning>;
  onChange?(object: T, previous: T | undefined): void;
  /** Receives the object as the mirror last held it. */
  onDelete?(object: T): void;
  readonly onOpen?: () => void;
  onError?(error: unknown): void;
}

/** A cache of whole objects, kept current by a watch. It may lag, so writes need preconditions. */
export class Mirror<T extends KubeObject> {
  readonly #client: KubeClient;
  readonly #resource: Resource<T>;
  readonly #options: MirrorOptions<T>;
  readonly #objects = new Map<string, T>();

  constructor(client: KubeClient, resource: Resource<T>, options: MirrorOptions<T> = {}) {
    this.#client = client;
    this.#resource = resource;
    this.#options = options;
  }

  /** Resolves once the first list is in, or on abort. The watch goes on until the signal aborts. */
  start(signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      watchObjects(this.#client, this.#resource, {
        ...this.#options.tuning,
        selection: this.#options.selection,
        signal,
        onChange: (object) => this.#store(object),
        onDelete: (object) => this.#forget(object),
        onOpen: this.#options.onOpen,
        onSynced: () => resolve(),
        onError: (error) => this.#options.onError?.(error),
      }).then(resolve, reject);
    });
  }

  get(key: ObjectKey): T | undefined {
    return this.#objects.get(formatKey(key));
  }

  values(): T[] {
    return [...this.#objects.values()];
  }

  #store(object: T): void {
    Reflect.deleteProperty(object.metadata, 'managedFields');
    const previous = this.get(object.metadata);
    this.#objects.set(formatKey(object.metadata), object);
    this.#notify(() => this.#options.onChange?.(object, previous));
  }

  #forget({ metadata }: KubeObject): void {
    const last = this.get(metadata);
    this.#objects.delete(formatKey(metadata));
    if (last) this.#notify(() => this.#options.onDelete?.(last));
  }

  #notify(callback: () => void): void {
    try {
      callback();
    } catch (error) {
      this.#options.onError?.(error);
    }
  }
}
