import { isTrue } from '../../shared/conditions/conditions.ts';
import {
  belongsTo,
  isHandoffCommitted,
  hasTaint,
  isBoundNode,
  ownerOf,
} from '../../shared/fleet/binding.ts';
import type { SecretReader } from '../../shared/fleet/endpoints.ts';
import { storedHealthOf } from '../../shared/fleet/health.ts';
import { connectionOf } from '../../shared/fleet/observation.ts';
import { sameJson } from '../../shared/hashing/digest.ts';
import { nodes, type Lease, type Node } from '../../shared/kube/kinds.ts';
import { Informer } from '../../shared/kube/informer.ts';
import type { CiscoDevice } from '../../shared/resources/cisco-device.ts';
import { devices } from '../../shared/resources/kinds.ts';
import { LABEL, TAINT } from '../../shared/resources/names.ts';
import type { Context } from '../../shared/runtime/context.ts';
import { KeyedQueue } from '../../shared/runtime/keyed-queue.ts';
import { isStale } from '../../shared/runtime/view.ts';
import { appSummaryOf } from '../../shared/workloads/applications.ts';
import { ReplicaSharding } from './replica-sharding.ts';
import { isSuperseded, observedNode } from './decide.ts';
import { LedgerWakeup } from './ledger-wakeup.ts';
import { MemberIndex } from './member-index.ts';
import { sendHeartbeat } from './heartbeat.ts';
import { ProbeScheduler } from './probe-scheduler.ts';
import { Prober, type Demand, type ProbeResult } from './prober.ts';
import { ReadRequests } from './read-requests.ts';
import { cachedSecrets } from './secret-cache.ts';
import { isRenewalDue } from './shards.ts';
import { FreezeDetector } from './freeze-detector.ts';
import { watchErrorsTo } from './watch-errors.ts';

const WRITE_ATTEMPTS = 4;

/** A probe that has waited this long to be written says nothing of the present. */
const OLDEST_PROBE_MS = 30_000;

/** If this process ran so late during a probe, a silence may be its own. */
const MOST_LATE_MS = 2000;

interface Watched {
  readonly prober: Prober;
  readonly nodeName: string;
  /** Someone is waiting to hear of the next probe. */
  requested?: boolean;
  /** The next probe is made here, whoever's the switch is. */
  isForced?: boolean;
  renewal?: { readonly lease: Lease; readonly storedAt: number; readonly readAt: number };
  /** It logs in at this part of the age that reboots allow, so that the fleet's logins are spread out. */
  readonly ageShare: number;
}

function changesProbe(before: CiscoDevice, after: CiscoDevice): boolean {
  if (before.metadata.generation === after.metadata.generation) return false;
  return connectionOf(before) !== connectionOf(after) || before.spec.maxPods !== after.spec.maxPods;
}

/** Probes the bound switches of one namespace, and records what it finds on their Nodes and Leases. */
export class Observer {
  readonly #context: Context;
  readonly #devices: Informer<CiscoDevice>;
  readonly #nodes: Informer<Node>;
  readonly #sharding: ReplicaSharding;
  readonly #scheduler: ProbeScheduler;
  readonly #readSecret: SecretReader;
  readonly #intervalMs: number;
  readonly #freezes = new FreezeDetector();
  readonly #members = new MemberIndex();
  readonly #readRequests: ReadRequests;
  readonly #wakeup = new LedgerWakeup();
  readonly #watched = new Map<string, Watched>();
  readonly #queue = new KeyedQueue((name) => this.#observe(name), Infinity);

  constructor(context: Context) {
    const { client, namespace, settings, log } = context;
    const onError = watchErrorsTo(log);
    this.#context = context;
    this.#intervalMs = settings.probeIntervalSeconds * 1000;
    this.#readRequests = new ReadRequests(settings.probeIntervalSeconds);
    this.#readSecret = cachedSecrets(client, namespace, this.#intervalMs / 2);
    this.#scheduler = new ProbeScheduler({
      intervalMs: this.#intervalMs,
      freezes: this.#freezes,
      waitMsOf: (name) => this.#waitMs(name),
      onDue: (name) => this.#probeSoon(name),
    });
    this.#sharding = new ReplicaSharding(context, this.#freezes, () =>
      this.#scheduler.reconsiderIdle(),
    );
    this.#nodes = new Informer(client, nodes, {
      selection: { labelSelector: `${LABEL.deviceNamespace}=${namespace}` },
      onError,
      onChange: (node, previous) => {
        if (previous) this.#members.remove(previous);
        this.#members.add(node);
        for (const other of this.#members.newlyCabledTo(node, previous))
          this.#watched.get(ownerOf(other)?.name ?? '')?.prober.readNetworkSoon();
        // One that rebooted beside it keeps its slot until it has seen their link again.
        for (const other of this.#members.rejoinedBy(node, previous))
          if (this.#hasFarEndReturned(other)) this.#probeSoon(ownerOf(other)?.name ?? '');
      },
      onDelete: (node) => this.#members.remove(node),
    });
    this.#devices = new Informer(client, devices, {
      selection: { namespace },
      onError,
      onChange: (device, previous) => {
        this.#follow(device, previous);
        const asked = this.#readRequests.note(device);
        if (asked) this.#answerLedger(asked);
      },
      onDelete: ({ metadata }) => {
        this.#forget(metadata.name);
        this.#readRequests.forget(metadata.name);
      },
    });
  }

  async start(): Promise<void> {
    this.#freezes.start();
    await Promise.all([this.#sharding.start(), this.#nodes.start(this.#context.stopping)]);
    await this.#devices.start(this.#context.stopping);
  }

  /** Probes now, whoever's the switch is, and marks the Lease so that the bridge reports this one renewal. */
  async request(name: string): Promise<void> {
    const watched = this.#watched.get(name);
    if (!watched) return;
    watched.requested = true;
    await this.#readNow(name, watched);
  }

  /** For when a Pod on the Node has changed. Once the Node shows an application, every probe reads it. */
  async readApplications(nodeName: string): Promise<void> {
    const node = this.#nodes.get({ name: nodeName });
    const name = (node && !appSummaryOf(node) && ownerOf(node)?.name) || '';
    const watched = this.#watched.get(name);
    if (watched) await this.#readNow(name, watched);
  }

  async #readNow(name: string, watched: Watched): Promise<void> {
    watched.isForced = true;
    watched.prober.readInFullNext();
    await this.#queue.run(name);
  }

  #answerLedger(networksAsked: readonly string[]): void {
    // Even if no login is lacking: the ledger may have read the Leases just before the last one.
    this.#wakeup.owe();
    for (const [name, watched] of this.#watched) {
      if (!this.#scheduler.isProbing(name)) continue;
      const isAwaited =
        this.#lacksLogin(name, watched) &&
        isTrue(this.#nodes.get({ name: watched.nodeName }), 'Ready');
      const isNew = isAwaited && this.#wakeup.awaitProbe(name);
      if (networksAsked.includes(name)) this.#probeSoon(name);
      else if (isNew) this.#scheduler.begin(name);
    }
  }

  /** Its Lease shows no login as recent as the ledger has asked for. */
  #lacksLogin(name: string, { renewal }: Watched): boolean {
    return (renewal?.readAt ?? 0) < this.#readRequests.loginNeededAt(name);
  }

  #demandOn(name: string, { ageShare }: Watched): Demand {
    const oldest = Date.now() - this.#readRequests.maxLoginAgeMs(name) * ageShare;
    return {
      networkAskedAt: this.#readRequests.networkAskedAt(name),
      loginAfter: Math.max(oldest, this.#readRequests.loginNeededAt(name)),
    };
  }

  #follow(device: CiscoDevice, previous: CiscoDevice | undefined): void {
    const { name } = device.metadata;
    const nodeName = device.status?.nodeIdentity?.nodeName;
    if (!nodeName || isHandoffCommitted(device)) {
      this.#forget(name);
      return;
    }
    const known = this.#watched.get(name);
    if (known && previous && !changesProbe(previous, device)) return;
    const watched = known ?? {
      nodeName,
      ageShare: 0.5 + Math.random() / 3,
      prober: new Prober(this.#context, this.#readSecret),
    };
    this.#watched.set(name, watched);
    this.#scheduler.begin(name);
  }

  #waitMs(name: string): number {
    const { nodeName = '', renewal } = this.#watched.get(name) ?? {};
    return this.#sharding.waitMs(nodeName, renewal?.lease.spec?.renewTime);
  }

  #forget(name: string): void {
    this.#scheduler.forget(name);
    this.#watched.get(name)?.prober.close();
    this.#watched.delete(name);
    this.#wakeup.noteProbed(name);
  }

  #probeSoon(name: string): void {
    this.#queue.run(name).catch((error: unknown) => {
      this.#context.log.warn({ err: error, device: name }, 'probe not recorded');
    });
  }

  async #observe(name: string): Promise<void> {
    const watched = this.#watched.get(name);
    if (!watched) return;
    const probe = await this.#probe(name, watched).finally(() => this.#wakeup.noteProbed(name));
    // Logins that ended together each left the mark to another.
    if (probe && this.#wakeup.take(name)) await this.#renew(watched, probe, true);
  }

  /** Gives the probe if it was recorded. */
  async #probe(name: string, watched: Watched): Promise<ProbeResult | undefined> {
    const device = this.#devices.get({ namespace: this.#context.namespace, name });
    if (!device) return undefined;
    const { requested = false, isForced, prober } = watched;
    watched.requested = watched.isForced = false;
    const isOurs = isForced === true || this.#scheduler.isProbing(name);
    const probe = isOurs ? await this.#read(device, watched) : undefined;
    if (!isOurs || this.#watched.get(name) !== watched) {
      prober.close();
      return undefined;
    }
    const report = probe && (await this.#report(device, watched, probe));
    if (!report) return undefined;
    await this.#renewIfDue(name, watched, probe, { requested, isAwaited: report.isAwaited });
    return probe;
  }

  async #renewIfDue(
    name: string,
    watched: Watched,
    probe: ProbeResult,
    { requested, isAwaited }: { requested: boolean; isAwaited: boolean },
  ): Promise<void> {
    const isAnswer =
      this.#lacksLogin(name, watched) &&
      (probe.readAt?.getTime() ?? 0) >= this.#readRequests.loginNeededAt(name);
    if (isAnswer) this.#wakeup.owe();
    const isMarked = this.#wakeup.take(name) || requested;
    // Counted from the probe, renewals that wait in a queue would make the next ones due sooner.
    const sinceMs = probe.startedAt.getTime() - (watched.renewal?.storedAt ?? 0);
    const due = sinceMs < 0 || isRenewalDue(sinceMs, this.#intervalMs, this.#watched.size);
    if (due || isMarked || isAnswer || isAwaited) await this.#renew(watched, probe, isMarked);
  }

  /** Undefined if the switch seemed silent while this process was too busy to hear it. */
  async #read(device: CiscoDevice, watched: Watched): Promise<ProbeResult | undefined> {
    const { name } = device.metadata;
    const node = this.#nodes.get({ name: watched.nodeName });
    if (this.#hasFarEndReturned(node)) watched.prober.readNetworkSoon();
    if (this.#readRequests.isReliedOn(name)) watched.prober.keepNetworkRecent();
    const lateBefore = this.#freezes.lateMs();
    const probe = await watched.prober.probe(device, node, this.#demandOn(name, watched));
    const lateMs = this.#freezes.lateMs() - lateBefore;
    if (probe.fault?.reason !== 'Unreachable' || lateMs < MOST_LATE_MS) return probe;
    this.#context.log.warn({ device: name, lateMs }, 'probe dropped, since observe is overloaded');
    return undefined;
  }

  #hasFarEndReturned(node: Node | undefined): boolean {
    const { awaited = [], unread = false } = (node && storedHealthOf(node)) ?? {};
    return (
      !unread && awaited.some(({ farEnd = {} }) => this.#members.find(farEnd)?.isDown === false)
    );
  }

  async #renew(
    watched: Watched,
    { startedAt, readAt }: ProbeResult,
    isMarked: boolean,
  ): Promise<void> {
    const heartbeat = { probedAt: startedAt, readAt, isMarked };
    const { nodeName, renewal } = watched;
    const lease = await sendHeartbeat(
      this.#context.client,
      nodeName,
      heartbeat,
      renewal?.lease,
    ).catch((error: unknown) => {
      if (isMarked) this.#wakeup.owe();
      throw error;
    });
    watched.renewal = {
      lease,
      storedAt: Date.now(),
      readAt: readAt?.getTime() ?? watched.renewal?.readAt ?? 0,
    };
  }

  /** Undefined when the probe is outdated, or the device's Node is gone or was handed off. */
  async #report(
    device: CiscoDevice,
    { nodeName: name, prober }: Watched,
    probe: ProbeResult,
  ): Promise<{ isAwaited: boolean } | undefined> {
    const { client } = this.#context;
    const endedAt = Date.now();
    let node = this.#nodes.get({ name }) ?? (await client.get(nodes, { name }));
    for (let attempt = 1; isBoundNode(node, device) && belongsTo(node, device); attempt++) {
      const isOld = Date.now() - endedAt > OLDEST_PROBE_MS;
      if (isOld || this.#freezes.since(probe.startedAt)) return undefined;
      const wanted = observedNode(node, device, probe, this.#members.find);
      if (sameJson(node, wanted)) return { isAwaited: hasTaint(node, TAINT.maintenance) };
      if (isSuperseded(node, probe)) return undefined;
      if (probe.isRepeat) {
        // Another writer may know better, so only a new read changes the Node.
        prober.readInFullNext();
        this.#probeSoon(device.metadata.name);
        return undefined;
      }
      try {
        await client.update(nodes, wanted, 'status');
        return { isAwaited: true };
      } catch (error) {
        if (!isStale(error) || attempt === WRITE_ATTEMPTS) throw error;
        node = await client.get(nodes, { name });
      }
    }
    return undefined;
  }
}
