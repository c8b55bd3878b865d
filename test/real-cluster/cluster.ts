import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { crds } from '../../cli/installation/kinds.ts';
import { kubeconfigConnection } from '../../cli/kubeconfig.ts';
import { EVENTING_FEATURES } from '../../cli/preflight/knative.ts';
import { parseDeployment } from '../../infra/charts/config/load.ts';
import { kubectl } from '../../infra/local/control-plane/kubectl.ts';
import { deviceManifest, labFleet, secretManifests } from '../../infra/local/lab/fleet.ts';
import { blankSwitches } from '../../infra/local/lab/onboarding.ts';
import { findPrograms } from '../../infra/local/programs/find-programs.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { configMaps, namespaces } from '../../shared/kube/kinds.ts';
import type { KubeObject } from '../../shared/kube/objects.ts';
import { AGENT_NAMESPACE } from '../../shared/modules/sites/names.ts';
import { LABEL } from '../../shared/resources/names.ts';
import { SWITCHYARD } from '../support/cli-process.ts';
import { eventually } from '../support/eventually.ts';
import { TestLab } from '../support/lab.ts';
import { OUTSIDE, Outsider, outsiderManifests } from './outsider.ts';

export const PATIENTLY = { timeoutMs: 600_000 };
export const OURS = `${LABEL.partOf}=switchyard`;
export const SITES = 'switchyard-test-sites';

const OIDC_FLAG = 'authentication-oidc';
const TOPOLOGY = [LABEL.region, LABEL.zone, LABEL.site];

/** Every release takes these keys. */
export const CONFIG = {
  gnoi: { enableSoftwareUpgrade: true, pollIntervalSeconds: 2 },
  topology: {
    workerAccounts: { networkManagement: { accessMode: 'readWrite' } },
    policy: {
      requiredTopologyKeys: TOPOLOGY,
      projectedTopologyKeys: TOPOLOGY,
      domainMaxUnavailable: { [LABEL.site]: 1 },
    },
  },
  workloads: { defaults: { scaleDownDelaySeconds: 0, resources: { requests: { cpu: '10m' } } } },
  subscriptions: [
    { name: 'all', service: { namespace: OUTSIDE, name: 'outsider', path: '/configured' } },
  ],
};

export function required(name: string) {
  const value = process.env[name];
  if (!value)
    throw new Error(`Set ${name}. docs/contributing/testing.md says how to run this check.`);
  return value;
}

/** A lab's bench, on a cluster that has a kubelet and Knative. It reaches Pods through the API server. */
export class RealCluster extends TestLab {
  readonly image = required('SWITCHYARD_TEST_IMAGE');
  readonly #kubeconfig = required('SWITCHYARD_TEST_KUBECONFIG');
  /** The command line of the release that is installed. */
  command = SWITCHYARD;
  #isOurs = false;

  get manifests() {
    return join(this.lab.dir, 'dist');
  }

  get system() {
    return this.lab.settings.systemNamespace;
  }

  get outsider() {
    return new Outsider(this.client);
  }

  get #configFile() {
    return join(this.lab.dir, 'switchyard.yaml');
  }

  get #ownNamespaces() {
    return [OUTSIDE, SITES, AGENT_NAMESPACE, this.system, this.namespace];
  }

  /** Changes nothing, and refuses a cluster in which the clean-up could remove what is someone's. */
  async connect(config: object) {
    const dir = await mkdtemp(join(tmpdir(), 'switchyard-test-'));
    const kubeconfig = this.#kubeconfig;
    const client = new KubeClient(await kubeconfigConnection({ path: kubeconfig }));
    const { settings } = parseDeployment({ image: this.image, ...config }, 'the test');
    const description = { deviceNamespace: settings.deviceNamespaces[0] };
    const plane = { client, kubeconfig, programs: await findPrograms() };
    this.lab = { dir, settings, plane, description } as never;
    await this.configure(config);

    const taken = [
      ...(await client.list(crds)).items.filter(({ metadata }) =>
        /(cisco\.vk|switchyard\.dev|ironcore\.dev|projectsveltos\.io)$/.test(metadata.name),
      ),
      ...(await client.list(namespaces)).items.filter(({ metadata }) =>
        this.#ownNamespaces.includes(metadata.name),
      ),
    ];
    if (taken.length > 0) {
      const names = taken.map(({ metadata }) => metadata.name).join(', ');
      throw new Error(`The cluster has ${names} already. Use one that has only Knative.`);
    }
    if (
      (await client.get(configMaps, EVENTING_FEATURES))?.data?.[OIDC_FLAG]?.toLowerCase() ===
      'enabled'
    )
      throw new Error(`This check turns ${OIDC_FLAG} on and off. Use a cluster that has it off.`);
    this.#isOurs = true;
  }

  setSenderAuthentication(value: 'enabled' | 'disabled') {
    const patch = { data: { [OIDC_FLAG]: value } };
    return this.client.patch(configMaps, EVENTING_FEATURES, patch, { type: 'merge' });
  }

  configure(config: object) {
    const text = stringify({ image: this.image, ...config }, { aliasDuplicateObjects: false });
    return writeFile(this.#configFile, text);
  }

  /** kubectl, with no namespace given. */
  run(...args: string[]) {
    return kubectl(this.lab.plane, args);
  }

  async switchyard(...args: string[]) {
    const env = {
      ...process.env,
      KUBECONFIG: this.#kubeconfig,
      SWITCHYARD_CONFIG: this.#configFile,
    };
    try {
      const options = { cwd: this.lab.dir, env };
      return (await promisify(execFile)(process.execPath, [this.command, ...args], options)).stdout;
    } catch (error) {
      const { stdout, stderr } = error as Record<string, string>;
      throw new Error(`switchyard ${args.join(' ')} failed:\n${stdout}${stderr}`, { cause: error });
    }
  }

  /** The steps of the manual, which serve a new configuration and a new release too. */
  async install() {
    await this.switchyard('synth');
    await this.run('apply', '--validate=strict', '-f', this.manifests);
    await this.untilReady(this.system, 'ksvc,broker,trigger', '--all');
    await this.untilReady(this.namespace, 'ksvc,jobsink', '--all');
    await eventually(() => this.switchyard('preflight'), PATIENTLY);
  }

  /** The subscriber and the simulated switches, in one Pod of Switchyard's image. */
  async startOutsider(switches: number) {
    await this.apply(...(await outsiderManifests(this.image)));
    await this.untilReady(OUTSIDE, 'pod/outsider');
    const fleet = labFleet(switches);
    const blank = blankSwitches(this.lab.settings);
    const simulator = await this.outsider.startSimulator([...fleet, ...blank]);
    const devices = fleet.map((member, index) => ({
      ...member,
      manifest: deviceManifest(
        { ...member, ...simulator.switches[index]! },
        this.namespace,
        simulator,
      ),
    }));
    Object.assign(this.lab, { simulator });
    Object.assign(this.lab.description, { devices, image: simulator.image });
  }

  async enrollFleet() {
    await this.apply(
      ...secretManifests(this.namespace, this.lab.settings, this.lab.simulator),
      ...this.names.map((name) => this.manifestOf(name)),
    );
    await eventually(() => this.untilEnrolled(), PATIENTLY);
  }

  untilReady(namespace: string, ...what: string[]) {
    return this.run('wait', '-n', namespace, '--for=condition=Ready', '--timeout=10m', ...what);
  }

  protected override callSimulator(path: string, init: object) {
    return this.outsider.call(this.lab.simulator.url + path, init);
  }

  /** Waits until the subscriber at this path has every fact that these objects have ever had. */
  async untilReceived(path: string, objects: readonly KubeObject[]) {
    const ids = (objects as (KubeObject & { status: { facts: { sequence: number }[] } })[]).flatMap(
      ({ metadata, status }) =>
        Array.from({ length: status.facts.at(-1)!.sequence }, (_, n) => `${metadata.uid}-${n + 1}`),
    );
    expect(ids.length).toBeGreaterThan(3);
    await eventually(async () => {
      const received = new Set((await this.outsider.received())[path]!.map(({ id }) => id));
      expect(ids.filter((id) => !received.has(id))).toEqual([]);
    }, PATIENTLY);
  }

  /** A campaign's rollout and upgrades. */
  async objectsOf(campaign: string) {
    return [await this.rollout(campaign), ...(await this.upgradesOf(campaign))];
  }

  /** SWITCHYARD_KEEP_LAB leaves everything in place. */
  async cleanUp() {
    try {
      if (!this.#isOurs || process.env.SWITCHYARD_KEEP_LAB) return;
      await this.switchyard('retire', '--yes', '--delete-devices', '--timeout=600');
      await this.kubectl('delete', 'crd', '-l', OURS);
      await this.kubectl('delete', 'namespace', '--ignore-not-found', ...this.#ownNamespaces);
      // Any sooner, the Broker would stop being ready while its EventPolicy exists.
      await this.setSenderAuthentication('disabled');
      await rm(this.lab.dir, { recursive: true });
    } finally {
      this.client.close();
    }
  }
}
