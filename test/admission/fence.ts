import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { boundTo, send, tokenFor } from '../../cli/qualify/requests.ts';
import { switchyardApp } from '../../infra/charts/app.ts';
import { parseConfig } from '../../infra/charts/config/load.ts';
import { applyManifests } from '../../infra/local/lab/deploy.ts';
import { installKnative } from '../../infra/local/runner/install.ts';
import { KubeClient, type ApiRequest } from '../../shared/kube/client.ts';
import * as kinds from '../../shared/kube/kinds.ts';
import type { ObjectKey } from '../../shared/kube/objects.ts';
import { LABEL } from '../../shared/resources/names.ts';
import { useControlPlane } from '../support/control-plane.ts';
import { eventually } from '../support/eventually.ts';

export const EAST = 'east';
export const WEST = 'west';
export const HOST = 'host';
export const DRAINED = 'drained';
const CONFIG = {
  name: 'yard',
  image: 'dev.local/yard:1',
  deviceNamespaces: [EAST, WEST],
  modules: { onboarding: { enabled: true } },
  topology: { policy: { workloadDrain: { enabled: true, allowedNamespaces: [DRAINED] } } },
};
export const { settings } = parseConfig(CONFIG, 'the test');
export const SYSTEM = settings.systemNamespace;
export const APP = settings.appHosting.name;
export const NETWORK = settings.networkManagement.name;
export const RBAC = 'rbac.authorization.k8s.io';

/** Each gets a token from the kubelet, bound to a Pod of its own. */
const ACCOUNTS: Record<string, [namespace: string, name: string]> = {
  ...Object.fromEntries(
    ['projection', 'ledger', 'campaign', 'access', 'audit', 'bridge', 'delivery', 'drain'].map(
      (name) => [name, [SYSTEM, `yard-${name}`]],
    ),
  ),
  enroll: [SYSTEM, 'yard-enroll'],
  ztp: [SYSTEM, 'yard-ztp'],
  app: [EAST, APP],
  network: [EAST, NETWORK],
  westApp: [WEST, APP],
  westNetwork: [WEST, NETWORK],
};

const CONTROLLERS = {
  replicaSets: 'kube-system:replicaset-controller',
  deployments: 'kube-system:deployment-controller',
  jobs: 'kube-system:job-controller',
  collector: 'kube-system:generic-garbage-collector',
  namespaces: 'kube-system:namespace-controller',
  serving: 'knative-serving:controller',
  eventing: 'knative-eventing:eventing-controller',
  webhook: 'knative-eventing:eventing-webhook',
  jobSink: 'knative-eventing:job-sink',
};

/** Each is a user of that name, bound to the role of that name. */
export const PEOPLE = [
  'installer',
  'topology-author',
  'topology-policy-admin',
  'topology-ledger-breakglass',
  ...['author', 'planner', 'controller', 'approver', 'activator', 'recoverer', 'gatekeeper'].map(
    (role) => `rollout-${role}`,
  ),
];

export { boundTo, send, tokenFor };

export const labels = (values: object) => ({ metadata: { labels: values } });
export const annotations = (values: object) => ({ metadata: { annotations: values } });
export const east = (name: string) => ({ namespace: EAST, name });
export const owned = (namespace: string) => ({ [LABEL.deviceNamespace]: namespace });
export const node = (name: string, more: object, taints: object[] = []) =>
  send.create(kinds.nodes, { metadata: { name, labels: more }, spec: { taints } });

export const podSpec = (more: object = {}) => ({
  containers: [{ name: 'main', image: 'dev.local/idle:1' }],
  ...more,
});

/** It outlasts its Node's silence, however slow the machine. */
export const podOn = (nodeName: string, more: object = {}) =>
  podSpec({ nodeName, tolerations: [{ operator: 'Exists' }], ...more });

export const roleBinding = (key: ObjectKey, role: string, subjects: object[]) =>
  send.create(key.namespace ? kinds.roleBindings : kinds.clusterRoleBindings, {
    metadata: { ...key },
    roleRef: { apiGroup: RBAC, kind: 'ClusterRole', name: role },
    subjects,
  });

type Attempt = [callers: string | string[], request: ApiRequest];

/** A control plane with the manifests applied and no function running. The tests play each one. */
export class Fence {
  readonly cluster = useControlPlane();
  /** What the cases expect to be told, for the check that no rule lacks a case. */
  readonly expectedMessages: RegExp[] = [];
  readonly #clients = new Map<string, KubeClient>();
  #dir = '';
  manifests = '';

  constructor() {
    beforeAll(async () => {
      this.#dir = await mkdtemp(join(tmpdir(), 'switchyard-admission-'));
      this.manifests = this.synthesize('manifests');
      await installKnative(this.cluster.client);
      await applyManifests(this.cluster.plane, this.manifests);
      await this.#addPeopleAndControllers();
      await this.#addAccounts();
    });
    afterAll(async () => {
      for (const client of this.#clients.values()) client.close();
      await rm(this.#dir, { recursive: true, force: true });
    });
  }

  synthesize(folder: string, change: object = {}) {
    const dir = join(this.#dir, folder);
    switchyardApp(parseConfig({ ...CONFIG, ...change }, 'the test'), dir).synth();
    return dir;
  }

  as(caller: string) {
    return caller === 'admin' ? this.cluster.client : this.#clients.get(caller)!;
  }

  /** Makes the requests, in order. */
  async do(caller: string, ...requests: ApiRequest[]) {
    for (const request of requests) await this.as(caller).call(request);
  }

  /** A dry run passes through admission, and leaves the next case the same objects. */
  async try(caller: string, request: ApiRequest) {
    try {
      await this.as(caller).call({ query: { dryRun: 'All' }, ...request });
      return `${caller}: allowed`;
    } catch (error) {
      return `${caller}: ${(error as Error).message}`;
    }
  }

  /** A test of one denial, and of the nearest request that passes: by default, the same one. */
  refuses(title: string, message: RegExp, denied: Attempt, ...allowed: (Attempt | string)[]) {
    this.expectedMessages.push(message);
    it(`refuses ${title}`, async () => {
      for (const caller of [denied[0]].flat()) {
        const outcome = await this.try(caller, denied[1]);
        expect(outcome).toMatch(/ValidatingAdmissionPolicy 'yard-.* denied request/);
        expect(outcome).toMatch(message);
      }
      expect(allowed).not.toEqual([]);
      for (const attempt of allowed) {
        const [callers, request] = typeof attempt === 'string' ? [attempt, denied[1]] : attempt;
        for (const caller of [callers].flat())
          expect(await this.try(caller, request)).toBe(`${caller}: allowed`);
      }
    });
  }

  async signIn(caller: string, user: string, group: string) {
    this.#clients.set(
      caller,
      new KubeClient(await this.cluster.plane.connectionFor(user, [group])),
    );
  }

  /** Everyone gets every ordinary verb on everything, so that only admission can refuse. */
  async #addPeopleAndControllers() {
    const verbs = [
      'get',
      'list',
      'create',
      'update',
      'patch',
      'delete',
      'deletecollection',
      'bind',
    ];
    await this.signIn('kubelet', `system:node:${HOST}`, 'system:nodes');
    for (const person of [...PEOPLE, 'editor']) await this.signIn(person, person, 'writers');
    for (const [caller, account] of Object.entries(CONTROLLERS))
      await this.signIn(caller, `system:serviceaccount:${account}`, 'writers');
    await this.do(
      'admin',
      ...PEOPLE.map((name) => roleBinding({ name }, `yard-${name}`, [{ kind: 'User', name }])),
      send.create(kinds.clusterRoles, {
        metadata: { name: 'writer' },
        rules: [{ apiGroups: ['*'], resources: ['*'], verbs }],
      }),
      roleBinding({ name: 'writers' }, 'writer', [
        { kind: 'Group', name: 'writers' },
        ...Object.values(ACCOUNTS).map(([namespace, name]) => ({
          kind: 'ServiceAccount',
          namespace,
          name,
        })),
      ]),
      send.create(kinds.nodes, { metadata: { name: HOST }, spec: { unschedulable: true } }),
    );
  }

  async #addAccounts() {
    for (const [caller, [namespace, name]] of Object.entries(ACCOUNTS)) {
      const metadata = { namespace, name, labels: { 'app.kubernetes.io/instance': 'yard' } };
      if (!(await this.cluster.client.get(kinds.serviceAccounts, metadata)))
        await this.do('admin', send.create(kinds.serviceAccounts, { metadata }));
      this.#clients.set(caller, await this.podClient({ namespace, name }));
    }
  }

  /** Starts a Pod as this account, under the account's name, and acts with the token that its kubelet gets. */
  async podClient(account: Required<ObjectKey>) {
    const spec = podOn(HOST, { serviceAccountName: account.name });
    await eventually(() =>
      this.do('replicaSets', send.create(kinds.pods, { metadata: { ...account }, spec })),
    );
    const pod = await this.cluster.client.get(kinds.pods, account);
    const request = tokenFor(account, boundTo(account.name, pod!.metadata.uid));
    const { status } = await eventually(() =>
      this.as('kubelet').call<{ status: { token: string } }>(request),
    );
    const { server, caCertificate } = this.cluster.plane;
    return new KubeClient({
      server,
      tls: { ca: caCertificate },
      headers: () => Promise.resolve({ authorization: `Bearer ${status.token}` }),
    });
  }
}
