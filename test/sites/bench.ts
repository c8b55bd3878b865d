import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parseAllDocuments, stringify } from 'yaml';
import type { ControlPlane } from '../../infra/local/control-plane/control-plane.ts';
import { findCondition } from '../../shared/conditions/conditions.ts';
import { KubeClient } from '../../shared/kube/client.ts';
import { configMaps, namespaces, secrets } from '../../shared/kube/kinds.ts';
import type { KubeObject, ObjectKey, Resource } from '../../shared/kube/objects.ts';
import {
  clusterProfiles,
  profiles,
  siteClusters,
  summaries,
} from '../../shared/resources/sites/kinds.ts';
import { connectionOf, fromBase64, parseCredentials } from '../../shared/sites/credentials.ts';
import { PROFILE_SECRET_TYPE } from '../../shared/sites/names.ts';
import type { useCli } from '../support/cli-process.ts';
import { eventually } from '../support/eventually.ts';
import type { TestLab } from '../support/lab.ts';

export interface Rig {
  readonly lab: TestLab;
  readonly cli: ReturnType<typeof useCli>;
}

export const yamlOf = (...objects: object[]) => objects.map((it) => stringify(it)).join('---\n');

export function clientFor(kubeconfig: string) {
  return new KubeClient(connectionOf(parseCredentials(kubeconfig, 'the test')));
}

export { factsOf } from '../support/site-states.ts';

export async function until<T extends KubeObject>(
  client: KubeClient,
  resource: Resource<T>,
  key: ObjectKey,
  expected: object = {},
) {
  return eventually(async () => {
    const object = await client.get(resource, key);
    expect(object ?? { missing: key }).toMatchObject({ metadata: { name: key.name }, ...expected });
    return object!;
  });
}

export const untilGone = (client: KubeClient, resource: Resource, key: ObjectKey) =>
  eventually(async () => expect(await client.get(resource, key)).toBeUndefined());

/** One case's share of the lab: a namespace of its name on each cluster, and sites with its label. */
export class Case {
  readonly rig: Rig;
  readonly name: string;

  constructor(rig: Rig, name: string) {
    this.rig = rig;
    this.name = name;
  }

  static async begin(rig: Rig, name: string) {
    await rig.lab.client.create(namespaces, { metadata: { name } });
    return new Case(rig, name);
  }

  get hub() {
    return this.rig.lab.client;
  }

  plane(index = 0): ControlPlane {
    return this.rig.lab.lab.sites[index]!.plane;
  }

  get site() {
    return this.plane().client;
  }

  key(name: string) {
    return { namespace: this.name, name };
  }

  async as(component: string) {
    const { plane, settings } = this.rig.lab.lab;
    const user = `system:serviceaccount:${settings.systemNamespace}:${settings.name}-${component}`;
    return new KubeClient(await plane.connectionFor(user));
  }

  run(args: string, kubeconfig = this.rig.lab.lab.plane.kubeconfig) {
    const env = { ...process.env, KUBECONFIG: kubeconfig };
    return this.rig.cli.start(args.split(' '), { env }).ended;
  }

  async register(cluster: string, flags: string, kubeconfig?: string) {
    const site = `--namespace ${this.name} --cluster ${cluster} --labels case=${this.name}`;
    const result = await this.run(`register cluster ${site} ${flags}`, kubeconfig);
    expect(result).toMatchObject({ code: 0 });
    return result.stdout;
  }

  async deregister(cluster: string) {
    const result = await this.run(
      `deregister cluster --namespace ${this.name} --cluster ${cluster}`,
    );
    expect(result).toMatchObject({ code: 0 });
  }

  async registerPull(cluster: string, flags?: string) {
    const renewed = ` --token --management-cluster-url ${this.rig.lab.lab.plane.server}`;
    const text = await this.register(cluster, `--pullmode${flags ?? renewed}`);
    const file = join(this.rig.cli.scratch, `${this.name}-${cluster}.yaml`);
    await writeFile(file, text);
    const objects = parseAllDocuments(text).map((document) => document.toJS());
    const kubeconfig = fromBase64(objects.find(({ kind }) => kind === 'Secret').data.kubeconfig);
    const startAgent = (site = 0) =>
      this.rig.cli.start([
        'agent',
        '--kubeconfig',
        this.plane(site).kubeconfig,
        '--manifest',
        file,
      ]);
    return { file, objects, client: clientFor(kubeconfig), startAgent };
  }

  /** A push-mode site, from manifests as they are written for Sveltos. */
  async addSite(name = 'a', { site = 0, kubeconfig = '', labels = {}, spec = {} } = {}) {
    const stringData = {
      value: kubeconfig || (await readFile(this.plane(site).kubeconfig, 'utf8')),
    };
    await this.hub.create(secrets, {
      metadata: this.key(`${name}-sveltos-kubeconfig`),
      stringData,
    });
    const metadata = { ...this.key(name), labels: { case: this.name, ...labels } };
    await this.hub.create(siteClusters, { metadata, spec } as never);
  }

  patch(resource: Resource, name: string, body: object, subresource?: string) {
    return this.hub.patch(resource, this.key(name), body, { type: 'merge', subresource });
  }

  /** A ConfigMap to deliver. */
  item(name: string, value = '1') {
    return { apiVersion: 'v1', kind: 'ConfigMap', metadata: this.key(name), data: { value } };
  }

  /** Creates or replaces a source. */
  async source(name: string, content: string, { kind = 'ConfigMap', annotations = {} } = {}) {
    const metadata = { ...this.key(name), annotations };
    const [resource, rest] =
      kind === 'Secret'
        ? [secrets, { type: PROFILE_SECRET_TYPE, stringData: { content } }]
        : [configMaps, { data: { content } }];
    const existing = await this.hub.get(resource as Resource, metadata);
    if (existing) await this.patch(resource, name, { metadata, ...rest });
    else await this.hub.create(resource as Resource, { metadata, ...rest });
    return { kind, name };
  }

  /** A ClusterProfile, named after the case, or with `namespaced` a Profile. */
  async profile(suffix: string, spec: object, namespaced = false) {
    const name = `${this.name}-${suffix}`;
    const resource = namespaced ? profiles : clusterProfiles;
    const key = namespaced ? this.key(name) : { name };
    const clusterSelector = { matchLabels: { case: this.name } };
    const created = await this.hub.create(resource, {
      metadata: key,
      spec: { clusterSelector, ...spec },
    } as never);
    const summaryKey = (site: string) =>
      this.key(`${namespaced ? 'p--' : ''}${name}-sveltos-${site}`);
    return {
      name,
      created,
      summaryKey,
      until: (status: object) => until(this.hub, resource, key, { status }),
      edit: (change: object) => this.hub.patch(resource, key, { spec: change }, { type: 'merge' }),
      delete: () => this.hub.delete(resource, created),
      untilGone: () => untilGone(this.hub, resource, key),
      /** Waits for the summary's reason, and a message that matches. */
      reaches: (reason = 'Provisioned', message = /./, site = 'a') =>
        eventually(async () => {
          const summary = await this.hub.get(summaries, summaryKey(site));
          expect({ name, site, ...findCondition(summary, 'Ready') }).toMatchObject({
            name,
            site,
            reason,
            message: expect.stringMatching(message),
            observedGeneration: summary?.metadata.generation,
          });
          return summary!;
        }),
    };
  }

  async valueOf(name: string, client = this.site) {
    return (await client.get(configMaps, this.key(name)))?.data?.value;
  }

  /** Undefined waits for the ConfigMap to go. */
  shows(name: string, value: string | undefined, client = this.site) {
    return eventually(async () => {
      expect([name, await this.valueOf(name, client)]).toEqual([name, value]);
    });
  }
}
