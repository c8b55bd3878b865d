import { clusterRoles, clusterScoped, namespaces } from '../shared/kube/kinds.ts';
import type { KubeObject } from '../shared/kube/objects.ts';
import { devices } from '../shared/resources/kinds.ts';
import { FINALIZER } from '../shared/resources/names.ts';
import { admissionSet } from '../infra/admission/index.ts';
import { describeAccounts, describeWorkloads } from './admission/accounts.ts';
import { describeRollouts, describeUpgrades } from './admission/campaigns.ts';
import { describeGovernance, describeRecords } from './admission/config-maps.ts';
import { describeCredentials } from './admission/credentials.ts';
import { describeDevices, device } from './admission/devices.ts';
import { describeDrainedPods, describeDrainRecords } from './admission/drain.ts';
import { Fence, PEOPLE, send, settings, WEST } from './admission/fence.ts';
import { describeDigestKey, describeFreezes, describeKnownOutages } from './admission/holds.ts';
import { describeLeases } from './admission/leases.ts';
import { describeLogins } from './admission/logins.ts';
import { describeNodes } from './admission/nodes.ts';
import { describeOnboarding } from './admission/onboarding.ts';
import { describePods } from './admission/pods.ts';
import { describeScheduling } from './admission/scheduling.ts';
import { eventually } from './support/eventually.ts';

const fence = new Fence();
const { policies, bindings } = admissionSet(settings);

async function stored({ apiVersion, kind, metadata }: (typeof policies | typeof bindings)[number]) {
  const plural = kind.toLowerCase().replace(/y$/, 'ie') + 's';
  const resource = clusterScoped<KubeObject & { spec: object; status?: object }>(
    apiVersion,
    kind,
    plural,
  );
  return (await fence.cluster.client.get(resource, metadata))!;
}

// The API server loads policies in the order of their creation, a moment after it.
beforeAll(() =>
  eventually(async () => {
    const pod = {
      containers: [{ name: 'main', image: 'x' }],
      serviceAccountName: settings.appHosting.name,
    };
    const request = send.create(
      { apiVersion: 'batch/v1', kind: 'Job', plural: 'jobs', namespaced: true },
      {
        metadata: { namespace: WEST, name: 'probe' },
        spec: { template: { spec: { ...pod, restartPolicy: 'Never' } } },
      },
    );
    expect(await fence.try('admin', request)).toContain(policies.at(-1)!.metadata.name);
  }),
);

describe('the set', () => {
  it('is stored exactly as it is shipped', async () => {
    for (const manifest of [...policies, ...bindings])
      expect((await stored(manifest)).spec).toEqual(manifest.spec);
  });

  it('type-checks with no warning', async () => {
    for (const policy of policies) {
      const status = await eventually(async () => {
        const live = await stored(policy);
        expect(live.status).toHaveProperty('observedGeneration');
        return live.status;
      });
      expect(status).toEqual({ observedGeneration: 1, typeChecking: {} });
    }
  });

  it('has no message that no case expects', () => {
    const messages = policies.flatMap(({ spec }) => spec.validations.map(({ message }) => message));
    expect(
      messages.filter(
        (message) => !fence.expectedMessages.some((expected) => expected.test(message)),
      ),
    ).toEqual([]);
  });

  it('comes with roles for people that reach no Secret', async () => {
    for (const role of PEOPLE) {
      const { rules } = (await fence.cluster.client.get(clusterRoles, { name: `yard-${role}` }))!;
      const resources = rules!.flatMap((rule) => rule.resources ?? []);
      expect(resources).not.toEqual([]);
      expect(resources.filter((resource) => ['secrets', '*'].includes(resource))).toEqual([]);
    }
  });
});

describe('devices', () => describeDevices(fence));
describe('Nodes', () => describeNodes(fence));
describe('Leases', () => describeLeases(fence));
describe('Pods', () => describePods(fence));
describe('scheduling', () => describeScheduling(fence));
describe('rollouts', () => describeRollouts(fence));
describe('freezes', () => describeFreezes(fence));
describe('known outages', () => describeKnownOutages(fence));
describe('the key of digests', () => describeDigestKey(fence));
describe('upgrades', () => describeUpgrades(fence));
describe('drained Pods', () => describeDrainedPods(fence));
describe('the record of a drain', () => describeDrainRecords(fence));
describe('the policy and the ledger', () => describeGovernance(fence));
describe("the functions' records", () => describeRecords(fence));
describe('the record of logins', () => describeLogins(fence));
describe('onboarding', () => describeOnboarding(fence));
describe('passwords and keys', () => describeCredentials(fence));
describe('reserved accounts', () => describeAccounts(fence));
describe('workloads', () => describeWorkloads(fence));

describe('a device namespace', () => {
  it('can be deleted, once someone removes the finalizers that no function can reach any more', async () => {
    const { client } = fence.cluster;
    const key = { namespace: 'doomed', name: 'last' };
    const finalizers = (list: string[]) =>
      send.patch(devices, key, { metadata: { finalizers: list } });
    await fence.do(
      'admin',
      send.create(namespaces, { metadata: { name: key.namespace } }),
      send.create(devices, device(key.name, key)),
    );
    await fence.do('projection', finalizers([FINALIZER.device]));
    expect(await fence.try('admin', finalizers([]))).toMatch(/Only projection changes/);

    await fence.do('admin', send.delete(namespaces, { name: key.namespace }));
    await eventually(() => fence.do('admin', finalizers([])));
    await eventually(async () =>
      expect(await client.get(namespaces, { name: key.namespace })).toBeUndefined(),
    );
  });
});
