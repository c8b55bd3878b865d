import { once } from 'node:events';
import { memberSelections } from '../../shared/fleet/members.ts';
import type { ObjectList, Selection } from '../../shared/kube/client.ts';
import { configMaps, leases, nodes } from '../../shared/kube/kinds.ts';
import { Informer } from '../../shared/kube/informer.ts';
import type { KubeObject, Resource } from '../../shared/kube/objects.ts';
import { devices, rollouts, upgrades } from '../../shared/resources/kinds.ts';
import { trustBoundaries } from '../../shared/resources/trust-boundary.ts';
import { describeFailure } from '../failure.ts';
import type { Scope } from '../scope.ts';
import { standards } from '../../shared/resources/standard.ts';
import { freezes } from '../../shared/resources/freeze.ts';
import type { Snapshot } from './snapshot.ts';

/** Short watches, so that a server that hangs is noticed within 20 s. */
const TUNING = { timeoutSec: 10, graceMs: 10_000, maxBackoffMs: 2000 };
const GATHER_MS = 250;
/** A report of a large fleet takes long, so the next waits this many times as long. */
const REST_FACTOR = 3;
/** What a snapshot means depends on the time too. */
const REPEAT_MS = 10_000;

export interface Follower {
  readonly signal: AbortSignal;
  /** While `outage` is set, the snapshot is the last one that could be read. */
  readonly onChange: (snapshot: Snapshot, outage: string | undefined) => void;
}

/** Keeps a snapshot current until the signal aborts. `first` shows what the caller may read. */
export async function followSnapshot(
  { client, namespace }: Scope,
  first: Snapshot,
  { signal, onChange }: Follower,
): Promise<void> {
  const outages = new Map<Resource, string>();
  const starts: Promise<void>[] = [];
  let isListed = false;
  let timer: NodeJS.Timeout | undefined;
  let restMs = 0;

  const reportSoon = (): void => {
    timer ??= setTimeout(
      () => {
        timer = undefined;
        const startedAt = performance.now();
        if (!signal.aborted) onChange(isListed ? current() : first, [...outages.values()][0]);
        restMs = (performance.now() - startedAt) * REST_FACTOR;
      },
      Math.max(GATHER_MS, restMs),
    );
  };
  const informer = <T extends KubeObject>(
    resource: Resource<T>,
    selection: Selection,
  ): Informer<T> => {
    const made = new Informer(client, resource, {
      selection,
      ...TUNING,
      // Heartbeats are renewed all the time, so they are left to the regular report.
      onChange: resource.kind === leases.kind ? undefined : reportSoon,
      onDelete: reportSoon,
      onOpen() {
        if (outages.delete(resource)) reportSoon();
      },
      onError(error) {
        outages.set(resource, describeFailure(error));
        reportSoon();
      },
    });
    const listed = first.lists?.get(resource) as ObjectList<T> | undefined;
    if (listed) made.resumeFrom(listed);
    starts.push(made.start(signal));
    return made;
  };

  const policy = first.policyObject?.metadata;
  const selections = memberSelections(namespace);
  const health = first.health && {
    nodes: informer(nodes, selections.nodes),
    heartbeats: informer(leases, selections.heartbeats),
  };
  const informers = {
    devices: informer(devices, { namespace }),
    rollouts: informer(rollouts, { namespace }),
    upgrades: informer(upgrades, { namespace }),
    boundaries: first.boundaries && informer(trustBoundaries, {}),
    freezes: first.freezes && informer(freezes, {}),
    standards: first.standards && informer(standards, { namespace }),
    policy:
      policy &&
      informer(configMaps, {
        namespace: policy.namespace,
        fieldSelector: `metadata.name=${policy.name}`,
      }),
  };
  const current = (): Snapshot => ({
    devices: informers.devices.values(),
    rollouts: informers.rollouts.values(),
    upgrades: informers.upgrades.values(),
    boundaries: informers.boundaries?.values(),
    freezes: informers.freezes?.values(),
    standards: informers.standards?.values(),
    policyObject: informers.policy?.values()[0],
    // In an outage our own copies age, which says nothing of the switches.
    health:
      health && outages.size === 0
        ? { nodes: health.nodes.values(), heartbeats: health.heartbeats.values() }
        : undefined,
  });

  await Promise.all(starts);
  isListed = true;
  reportSoon();
  const repeat = setInterval(reportSoon, REPEAT_MS);
  if (!signal.aborted) await once(signal, 'abort');
  clearInterval(repeat);
  clearTimeout(timer);
}
