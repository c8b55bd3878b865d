import type { CloudEvent } from 'cloudevents';
import { pino } from 'pino';
import { watchedKinds } from '../../events/bridge/definition.ts';
import { factEvent } from '../../events/bridge/envelope.ts';
import { summarize } from '../../events/bridge/summary.ts';
import type { WatchedKind } from '../../events/bridge/watched-kind.ts';
import { parseConfig } from '../../infra/charts/config/load.ts';
import type { Outbox } from '../../shared/facts/outbox.ts';
import { resourcePath, type KubeClient } from '../../shared/kube/client.ts';
import { hasStatus } from '../../shared/kube/errors.ts';
import type { KubeObject } from '../../shared/kube/objects.ts';
import { watchObjects } from '../../shared/kube/watch.ts';
import { MODULES } from '../../shared/runtime/modules.ts';

type FactEvent = CloudEvent<object>;

export interface FollowOptions {
  readonly signal: AbortSignal;
  readonly onFact: (event: FactEvent) => void;
  /** The API server was lost after the first list. Called once for each outage. */
  readonly onOutage: (error: unknown) => void;
}

/**
 * Reports the facts that are still in status, oldest first, and then each new one, as the events
 * that the bridge publishes. Throws if the first list fails.
 */
export async function followFacts(client: KubeClient, options: FollowOptions): Promise<void> {
  const kinds = await factKinds(client);
  const unlisted = new Set(kinds);
  const backlog: FactEvent[][] = [];
  const seen = new SeenFacts();
  const failure = new AbortController();
  let isConnected = true;

  const watch = (kind: WatchedKind): Promise<void> =>
    watchObjects(client, kind.resource, {
      signal: AbortSignal.any([options.signal, failure.signal]),
      onChange(object) {
        const events = seen.newsOf(kind, object);
        if (unlisted.size > 0) backlog.push(events);
        else for (const event of events) options.onFact(event);
      },
      onDelete: ({ metadata }) => seen.forget(metadata.uid),
      onSynced() {
        unlisted.delete(kind);
        if (unlisted.size > 0) return;
        for (const event of oldestFirst(backlog.splice(0))) options.onFact(event);
      },
      onProgress: () => (isConnected = true),
      onError(error) {
        if (unlisted.size > 0) failure.abort(hasStatus(error, 404) ? notInstalled(kind) : error);
        else if (isConnected) options.onOutage(error);
        isConnected = false;
      },
    });
  await Promise.all(kinds.map(watch));
  failure.signal.throwIfAborted();
}

/** Settings shape hints alone, so the defaults serve. A module's kinds count if they can be read. */
async function factKinds(client: KubeClient): Promise<WatchedKind[]> {
  const modules = Object.fromEntries(MODULES.map((name) => [name, { enabled: true }]));
  const all = watchedKinds(parseConfig({ modules }, 'The defaults').settings);
  const kinds: WatchedKind[] = [];
  for (const kind of all.filter(({ hasFacts }) => hasFacts)) {
    try {
      const path = resourcePath(kind.resource);
      if (kind.module) await client.call({ method: 'GET', path, query: { limit: '1' } });
      kinds.push(kind);
    } catch (error) {
      if (!hasStatus(error, 403, 404)) throw error;
    }
  }
  return kinds;
}

function notInstalled({ resource }: WatchedKind): Error {
  return new Error(
    `The cluster does not know ${resource.kind}. Install Switchyard, or choose another cluster.`,
  );
}

/** Merges by time, but keeps each object's order even where its writers' clocks disagreed. */
export function oldestFirst<T extends { time?: string; partitionkey?: unknown }>(
  batches: readonly (readonly T[])[],
): T[] {
  const latest = new Map<unknown, number>();
  return batches
    .flat()
    .map((event) => {
      const at = Math.max(latest.get(event.partitionkey) ?? 0, Date.parse(event.time ?? ''));
      latest.set(event.partitionkey, at);
      return { event, at };
    })
    .sort((a, b) => a.at - b.at)
    .map(({ event }) => event);
}

class SeenFacts {
  readonly #log = pino(process.stderr);
  /** By UID. */
  readonly #lastSequences = new Map<string, number>();

  newsOf(kind: WatchedKind, object: KubeObject & { status?: Outbox }): FactEvent[] {
    const { subject } = summarize(kind, object, this.#log);
    const known = this.#lastSequences.get(subject.uid) ?? 0;
    const facts = object.status?.facts ?? [];
    this.#lastSequences.set(subject.uid, facts.at(-1)?.sequence ?? 0);
    return facts.filter(({ sequence }) => sequence > known).map((fact) => factEvent(subject, fact));
  }

  forget(uid: string): void {
    this.#lastSequences.delete(uid);
  }
}
