import { belongsTo, hasLetGo, heartbeatLeaseKey, isBoundNode } from '../../shared/fleet/binding.ts';
import type { SecretReader } from '../../shared/fleet/endpoints.ts';
import { sameJson } from '../../shared/hashing/digest.ts';
import { leases, nodes, type Node } from '../../shared/kube/kinds.ts';
import { Mirror } from '../../shared/kube/mirror.ts';
import { microTime } from '../../shared/kube/objects.ts';
import type { CiscoDevice } from '../../shared/resources/cisco-device.ts';
import { devices } from '../../shared/resources/kinds.ts';
import { ANNOTATION, LABEL } from '../../shared/resources/names.ts';
import type { Context } from '../../shared/runtime/context.ts';
import { KeyedQueue } from '../../shared/runtime/keyed-queue.ts';
import { isStale } from '../../shared/runtime/view.ts';
import { observedNode, type Probe } from './decide.ts';
import { Prober } from './prober.ts';
import { cachedSecrets } from './secret-cache.ts';

const WRITE_ATTEMPTS = 4;

interface Watched {
  readonly prober: Prober;
  timer?: NodeJS.Timeout;
  /** Someone is waiting to hear of the next probe. */
  requested?: boolean;
}

/** Probes every bound switch of one namespace, each on its own timer, so that none waits for another. */
export class Observer {
  readonly #context: Context;
  readonly #devices: Mirror<CiscoDevice>;
  readonly #nodes: Mirror<Node>;
  readonly #readSecret: SecretReader;
  readonly #watched = new Map<string, Watched>();
  readonly #queue = new KeyedQueue((name) => this.#observe(name), Infinity);

  constructor(context: Context) {
    const { client, namespace, settings, log } = context;
    const onError = (error: unknown): void => log.warn({ err: error }, 'watch failed');
    this.#context = context;
    this.#readSecret = cachedSecrets(client, namespace, (settings.probeIntervalSeconds * 1000) / 2);
    this.#nodes = new Mirror(client, nodes, {
      selection: { labelSelector: `${LABEL.deviceNamespace}=${namespace}` },
      onError,
    });
    this.#devices = new Mirror(client, devices, {
      selection: { namespace },
      onError,
      onChange: (device, previous) => {
        const { name, generation } = device.metadata;
        if (!device.status?.nodeIdentity || hasLetGo(device)) this.#forget(name);
        else if (!this.#watched.has(name) || generation !== previous?.metadata.generation)
          this.#schedule(name, 0);
      },
      onDelete: ({ metadata }) => this.#forget(metadata.name),
    });
  }

  async start(): Promise<void> {
    await this.#nodes.start(this.#context.stopping);
    await this.#devices.start(this.#context.stopping);
  }

  /** Probes now, and marks the Lease so that the bridge reports this one renewal. */
  async request(name: string): Promise<void> {
    const watched = this.#watched.get(name);
    if (!watched) return;
    watched.requested = true;
    await this.#queue.run(name);
  }

  #forget(name: string): void {
    clearTimeout(this.#watched.get(name)?.timer);
    this.#watched.get(name)?.prober.close();
    this.#watched.delete(name);
  }

  #schedule(name: string, delayMs: number): void {
    const { settings, log } = this.#context;
    const watched = this.#watched.get(name) ?? { prober: new Prober(settings, this.#readSecret) };
    this.#watched.set(name, watched);
    clearTimeout(watched.timer);
    watched.timer = setTimeout(() => {
      // Jitter spreads switches that enrolled together over the interval.
      this.#schedule(name, settings.probeIntervalSeconds * 1000 * (1 - Math.random() / 10));
      this.#queue
        .run(name)
        .catch((error: unknown) => log.warn({ err: error, device: name }, 'probe not recorded'));
    }, delayMs);
  }

  async #observe(name: string): Promise<void> {
    const { client, namespace } = this.#context;
    const watched = this.#watched.get(name);
    const device = this.#devices.get({ namespace, name });
    const nodeName = device?.status?.nodeIdentity?.nodeName;
    if (!watched || !device || !nodeName) return;

    const { requested } = watched;
    watched.requested = false;
    const probe = await watched.prober.probe(device);
    if (this.#watched.get(name) !== watched) {
      watched.prober.close();
      return;
    }
    if (!(await this.#report(device, nodeName, probe))) return;

    // The renewal says that we are alive. Only the annotation says that the switch is.
    const startedAt = probe.startedAt.toISOString();
    const annotations = {
      ...(probe.hardware && { [ANNOTATION.lastProbe]: startedAt }),
      ...(requested && { [ANNOTATION.probeRequest]: startedAt }),
    };
    const renewal = { metadata: { annotations }, spec: { renewTime: microTime(new Date()) } };
    await client.patch(leases, heartbeatLeaseKey(nodeName), renewal, { type: 'merge' });
  }

  /** False when the device's Node is gone, or was handed off since the device was read. */
  async #report(device: CiscoDevice, name: string, probe: Probe): Promise<boolean> {
    const { client } = this.#context;
    let node = this.#nodes.get({ name }) ?? (await client.get(nodes, { name }));
    for (let attempt = 1; isBoundNode(node, device) && belongsTo(node, device); attempt++) {
      const wanted = observedNode(node, device, probe);
      try {
        if (!sameJson(node, wanted)) await client.update(nodes, wanted, 'status');
        return true;
      } catch (error) {
        if (!isStale(error) || attempt === WRITE_ATTEMPTS) throw error;
        node = await client.get(nodes, { name });
      }
    }
    return false;
  }
}
