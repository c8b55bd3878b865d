import { kubectl } from '../../infra/local/control-plane/kubectl.ts';
import { applyObjects } from '../../infra/local/lab/deploy.ts';
import type { Lab } from '../../infra/local/lab/lab.ts';
import type { DeviceSummary, TimelineEntry } from '../../infra/local/simulator/simulator.ts';
import { findCondition } from '../../shared/conditions/conditions.ts';
import { configMaps, nodes } from '../../shared/kube/kinds.ts';
import { devices, rollouts, upgrades } from '../../shared/resources/kinds.ts';
import { LEDGER_KEY, type Ledger } from '../../shared/resources/ledger.ts';
import { LABEL } from '../../shared/resources/names.ts';
import { INSTALL_TIMEOUT_MS } from './control-plane.ts';
import { eventually } from './eventually.ts';
import { startTemporaryLab, type TemporaryLabOptions } from './temporary-lab.ts';

const DEFAULTS = {
  fleet: 8,
  // Each start of a function costs CPU. Suites that test scaling to zero set a short time.
  idleMs: 60_000,
};

/** The checks after each reboot would wait for access points, and read the whole switch meanwhile. */
export const QUICK_TIMINGS = {
  transferMs: 100,
  installMs: 50,
  activateMs: 100,
  // RESTCONF gives a boot time in whole seconds, so a quicker boot could seem to precede its request.
  rebootMs: 1000,
  poweredBootMs: 0,
};

/** Probes and polls cost CPU for as long as a suite lasts, so they are rarer than in a person's lab. */
export const PACE = {
  probeIntervalSeconds: 6,
  networkReadSeconds: 120,
  gnoi: { enableSoftwareUpgrade: true, pollIntervalSeconds: 2 },
  topology: { workerAccounts: { networkManagement: { accessMode: 'readWrite' } } },
};

/** A whole lab for the enclosing suite, driven as a person would drive it. */
export class TestLab {
  lab!: Lab;
  protected shows: (name: string) => boolean = () => true;

  get client() {
    return this.lab.plane.client;
  }

  get namespace() {
    return this.lab.description.deviceNamespace;
  }

  get names() {
    return this.lab.description.devices.map(({ name }) => name).filter((name) => this.shows(name));
  }

  /** The same lab, whose `names`, `switches` and `timeline` hold these switches only. */
  limitedTo(names: readonly string[]): TestLab {
    const shown = new Set(names);
    return Object.assign(Object.create(this), { shows: (name: string) => shown.has(name) });
  }

  kubectl(...args: string[]) {
    return kubectl(this.lab.plane, ['-n', this.namespace, ...args]);
  }

  apply(...objects: object[]) {
    return applyObjects(this.lab.plane, objects);
  }

  manifestOf(name: string) {
    return structuredClone(
      this.lab.description.devices.find((device) => device.name === name)!.manifest,
    );
  }

  async username(): Promise<string> {
    return JSON.parse(await this.kubectl('auth', 'whoami', '-o', 'json')).status.userInfo.username;
  }

  async device(name: string) {
    return (await this.client.get(devices, { namespace: this.namespace, name }))!;
  }

  node(name: string) {
    return this.client.get(nodes, { name });
  }

  async rollout(name: string) {
    return (await this.client.get(rollouts, { namespace: this.namespace, name }))!;
  }

  async upgradesOf(rollout: string) {
    const { items } = await this.client.list(upgrades, { namespace: this.namespace });
    return items.filter(({ spec }) => spec.campaign?.name === rollout);
  }

  async reservations() {
    const ledger = await this.client.get(configMaps, this.lab.settings.ledger);
    return Object.values((JSON.parse(ledger!.data![LEDGER_KEY]!) as Ledger).reservations);
  }

  /** Waits for the reason of a device's Ready condition. */
  untilDevice(name: string, reason = 'Enrolled') {
    return eventually(async () => {
      const device = await this.device(name);
      expect({ name, ...findCondition(device, 'Ready') }).toMatchObject({ name, reason });
      return device;
    });
  }

  async untilEnrolled(names = this.names) {
    for (const name of names) await this.untilDevice(name);
  }

  untilPhase(name: string, phase: string, timeoutMs = 400_000) {
    const check = async () => {
      const rollout = await this.rollout(name);
      if (rollout.status?.phase !== phase)
        throw new Error(
          `${name} is not ${phase}: ${JSON.stringify({ ...rollout.status, frozenPlan: undefined, facts: undefined })}`,
        );
      return rollout;
    };
    return eventually(check, { timeoutMs });
  }

  /** Waits for the reason of a rollout's Blocked condition. */
  untilBlocked(name: string, reason: string) {
    return eventually(async () => {
      const rollout = await this.rollout(name);
      expect(findCondition(rollout, 'Blocked')).toMatchObject({ status: 'True', reason });
      return rollout;
    });
  }

  /** A rollout of exactly these switches, the first as its canary, with no soak and no pause. */
  async rolloutManifest(name: string, targets: string[], plan: object = {}) {
    const label = `example.com/${name}`;
    for (const target of targets) {
      await this.client.patch(
        devices,
        { namespace: this.namespace, name: target },
        { metadata: { labels: { [label]: 'true' } } },
        { type: 'merge' },
      );
    }
    const { url, sha256, version } = this.lab.description.image;
    return {
      apiVersion: rollouts.apiVersion,
      kind: rollouts.kind,
      metadata: { namespace: this.namespace, name },
      spec: {
        control: { revision: 0 },
        plan: {
          requestedBy: await this.username(),
          requestedAt: new Date().toISOString(),
          targets: { selector: { matchLabels: { [label]: 'true' } } },
          image: { sha256, imageFamily: 'cat9k', sources: [{ name: 'lab', priority: 0, url }] },
          targetVersion: version,
          pauseAfterCanary: false,
          canaries: [{ name: 'c9300', devices: targets.slice(0, 1) }],
          budgets: {
            maxConcurrentTransfers: 4,
            maxUnavailable: 4,
            domains: [{ topologyKey: LABEL.site, maxUnavailable: 1 }],
          },
          workloads: {},
          health: { canarySoakSeconds: 0, waveSoakSeconds: 0 },
          ...plan,
        },
      },
    };
  }

  async approve(name: string) {
    const { status } = await this.untilPhase(name, 'AwaitingApproval');
    await this.patchRollout(name, {
      approval: {
        planHash: status!.frozenPlan!.hash,
        approvedBy: await this.username(),
        approvedAt: new Date().toISOString(),
      },
    });
  }

  /** Creates a rollout and approves it. */
  async startCampaign(name: string, targets: string[], plan: object = {}) {
    await this.apply(await this.rolloutManifest(name, targets, plan));
    await this.approve(name);
  }

  async control(name: string, request: object) {
    const revision = (await this.rollout(name)).spec.control.revision + 1;
    await this.patchRollout(name, {
      control: {
        revision,
        requestedBy: await this.username(),
        requestedAt: new Date().toISOString(),
        ...request,
      },
    });
  }

  patchRollout(name: string, spec: object) {
    return this.client.patch(
      rollouts,
      { namespace: this.namespace, name },
      { spec },
      { type: 'merge' },
    );
  }

  /** A request to the simulator: GET, or PUT with a body. */
  async simulator<T>(path: string, body?: unknown): Promise<T> {
    const put = { method: 'PUT', headers: { 'content-type': 'application/json' } };
    const init = body === undefined ? {} : { ...put, body: JSON.stringify(body) };
    const { status, text } = await this.callSimulator(path, init);
    if (status >= 300) throw new Error(`${path}: ${text}`);
    return (text ? JSON.parse(text) : undefined) as T;
  }

  protected async callSimulator(path: string, init: object) {
    const response = await fetch(this.lab.description.simulatorUrl + path, init);
    return { status: response.status, text: await response.text() };
  }

  setFaults(name: string, ...faults: string[]) {
    return this.simulator(`/devices/${name}/faults`, faults);
  }

  async switches() {
    const all = await this.simulator<DeviceSummary[]>('/devices');
    return Object.fromEntries(
      all.filter(({ name }) => this.shows(name)).map((each) => [each.name, each]),
    );
  }

  /** How often each of these switches has rebooted. */
  async reboots(names = this.names) {
    const all = await this.switches();
    return names.map((name) => all[name]!.reboots);
  }

  async timeline() {
    const all = await this.simulator<TimelineEntry[]>('/timeline');
    return all.filter(({ device }) => this.shows(device));
  }
}

export function useLab(options: TemporaryLabOptions = {}) {
  const bench = new TestLab();
  let lab: Lab | undefined;
  beforeAll(async () => {
    const config = { ...PACE, ...options.config };
    const timings = { ...QUICK_TIMINGS, ...options.timings };
    bench.lab = lab = await startTemporaryLab({ ...DEFAULTS, ...options, config, timings });
    if (options.enroll !== false) await bench.untilEnrolled();
  }, INSTALL_TIMEOUT_MS);
  afterAll(() => lab?.stop());
  return bench;
}

/** A lab for one piece of work, outside any suite. */
export async function withLab<T>(
  options: TemporaryLabOptions,
  work: (bench: TestLab) => Promise<T>,
) {
  const bench = new TestLab();
  bench.lab = await startTemporaryLab(options);
  try {
    return await Promise.race([
      work(bench),
      bench.lab.failed.then((error) => Promise.reject(error)),
    ]);
  } finally {
    await bench.lab.stop();
  }
}
