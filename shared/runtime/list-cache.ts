import type { ReceivedEvent } from '../cloudevents/receive.ts';
import type { KubeClient, Selection } from '../kube/client.ts';
import { LiveList, type LiveListTuning } from '../kube/live-list.ts';
import type { KubeObject, ObjectKey, Resource } from '../kube/objects.ts';
import { hintedVersion } from './echoes.ts';

interface Entry {
  readonly resource: Resource;
  readonly selection: Selection;
  readonly list: LiveList<KubeObject>;
}

/** Serves a function's lists of some kinds from watches, so that a pass does not read the fleet. */
export class ListCache {
  readonly #client: KubeClient;
  readonly #resources: ReadonlyMap<Resource, Partial<LiveListTuning>>;
  readonly #entries = new Map<string, Entry>();
  #anchor: KubeObject['metadata'] | undefined;

  constructor(client: KubeClient, resources: readonly [Resource, Partial<LiveListTuning>][]) {
    this.#client = client;
    this.#resources = new Map(resources);
  }

  /** Undefined for a kind that it does not keep. */
  read(resource: Resource, selection: Selection): Promise<Map<string, KubeObject>> | undefined {
    if (!this.#resources.has(resource)) return undefined;
    const id = JSON.stringify([resource.kind, selection]);
    const entry = this.#entries.get(id) ?? {
      resource,
      selection,
      list: new LiveList(this.#client, resource, selection, this.#resources.get(resource)),
    };
    this.#entries.set(id, entry);
    return entry.list.read();
  }

  /** The next read is at least as new as the event. */
  expect(event: Pick<ReceivedEvent, 'id' | 'extensions'>): void {
    const { kind, namespace } = event.extensions;
    const { version = 0n } = hintedVersion(event) ?? {};
    for (const { resource, selection, list } of this.#entries.values())
      if (resource.kind === kind && selection.namespace === namespace) list.expect(version);
  }

  /** Discards every list, unless this process alone has changed the object since the last call. */
  anchorTo(object: KubeObject | undefined): void {
    if (object?.metadata.resourceVersion !== this.#anchor?.resourceVersion) this.discard();
    this.#anchor = object?.metadata;
  }

  /** Takes what this process has just written. */
  update(resource: Resource, object: KubeObject): void {
    if (object.metadata.uid === this.#anchor?.uid) this.#anchor = object.metadata;
    for (const entry of this.#entries.values())
      if (entry.resource === resource) entry.list.update(object);
  }

  /** Takes one object from the API server, ahead of its watch. */
  async reread(resource: Resource, key: ObjectKey): Promise<void> {
    if (!this.#resources.has(resource)) return;
    const current = await this.#client.get(resource, key);
    if (current) this.update(resource, current);
    else this.discard(resource);
  }

  /** The next reads, of one kind or of all, go to the API server. */
  discard(resource?: Resource): void {
    for (const entry of this.#entries.values())
      if ((resource ?? entry.resource) === entry.resource) entry.list.discard();
  }
}
