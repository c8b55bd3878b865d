import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { applyManifests } from '../../infra/local/lab/deploy.ts';
import { findCondition } from '../../shared/conditions/conditions.ts';
import { configMaps } from '../../shared/kube/kinds.ts';
import { PACKAGE_ROOT } from '../../shared/package/root.ts';
import { ANNOTATION, LABEL } from '../../shared/resources/names.ts';
import { POLICY_KEY } from '../../shared/resources/policy.ts';
import { eventually } from '../support/eventually.ts';
import type { TestLab } from '../support/lab.ts';
import { runInLab } from '../support/manual.ts';
import { switchesNamed, switchesNumbered, type LabSuite } from '../support/shared-lab.ts';
import { inSite, peak } from '../support/timeline.ts';

export const controlsSuite: LabSuite = {
  title: 'campaigns with kubectl',
  fleet: [
    ...switchesNumbered(1, 3),
    ...switchesNamed('berlin-06', 'chicago-04', 'chicago-05', 'denver-04', 'denver-05'),
  ],
  declare,
};

function declare(bench: TestLab) {
  const run = (step: string, variables: Record<string, string>) =>
    runInLab(bench, `sh examples/campaign-with-kubectl.sh ${step}`, variables);
  const forecast = (FILE: string) => runInLab(bench, 'npx switchyard plan -f "$FILE"', { FILE });

  /** These campaigns run side by side, and must not hold one another up. */
  const WIDE = { budgets: { maxConcurrentTransfers: 100, maxUnavailable: 100 } };

  async function create(ROLLOUT: string, targets: string[], plan: object = {}) {
    const FILE = join(bench.lab.dir, `${ROLLOUT}.json`);
    await writeFile(
      FILE,
      JSON.stringify(await bench.rolloutManifest(ROLLOUT, targets, { ...WIDE, ...plan })),
    );
    await run('create', { FILE, ROLLOUT });
    return (step: string, variables = {}) => run(step, { ROLLOUT, ...variables });
  }

  const untilReason = (name: string, reason: string) =>
    eventually(async () =>
      expect(findCondition(await bench.rollout(name), 'Ready')?.reason).toBe(reason),
    );
  const holders = async () => (await bench.reservations()).map(({ deviceName }) => deviceName);

  describe('the overnight example', () => {
    const variables = { ROLLOUT: 'overnight', FILE: '' };

    beforeAll(async () => {
      const { url, sha256, version } = bench.lab.description.image;
      const values = {
        NAME: 'overnight',
        NAMESPACE: bench.namespace,
        VERSION: version,
        IMAGE_URL: url,
        IMAGE_SHA256: sha256,
      };
      const all: Record<string, string> = {
        ...values,
        REQUESTED_BY: await bench.username(),
        REQUESTED_AT: new Date().toISOString(),
      };
      const template = await readFile(
        join(PACKAGE_ROOT, 'examples/campaigns/overnight.yaml'),
        'utf8',
      );
      variables.FILE = join(bench.lab.dir, 'overnight.yaml');
      await writeFile(
        variables.FILE,
        template.replace(/\$\{(\w+)\}/g, (_match, key) => all[key]!),
      );
    });

    it('is forecast with nothing created', async () => {
      const output = await forecast(variables.FILE);
      expect(output).toMatch(
        /would reboot 17 switches[^]*\n1 +amsterdam-01 +canary[^]*Limited by: +\S[^]*Expected finish: +\d{4}-/,
      );
      expect(await bench.kubectl('get', 'xerollout', '-o', 'name')).toBe('');
    });

    it('is refused by the forecast for what only the API server checks', async () => {
      const FILE = `${variables.FILE}.bad`;
      await writeFile(
        FILE,
        (await readFile(variables.FILE, 'utf8')).replace('https://', 'http://'),
      );
      await expect(forecast(FILE)).rejects.toMatchObject({
        code: 1,
        stdout: expect.stringContaining('url must be https'),
      });
    });

    it('is planned, refuses a stale hash, and cancels unapproved', async () => {
      await run('create', variables);
      const approval = {
        planHash: `sha256:${'0'.repeat(64)}`,
        approvedBy: await bench.username(),
        approvedAt: new Date().toISOString(),
      };
      await expect(bench.patchRollout('overnight', { approval })).rejects.toThrow(
        'must equal status.frozenPlan.hash',
      );
      await run('cancel', variables);
      await bench.untilPhase('overnight', 'Cancelled');
      expect(await bench.timeline()).toEqual([]);
    });
  });

  it('reboots nothing in a site that has lost a member, while the other sites finish', async () => {
    const targets = ['amsterdam-01', 'berlin-01', 'chicago-01', 'denver-01', 'denver-02'];
    const domains = [{ topologyKey: LABEL.site, maxUnavailable: 1 }];
    const act = await create('outage', targets, {
      budgets: { maxConcurrentTransfers: 3, maxUnavailable: 3, domains },
    });
    await bench.setFaults('berlin-06', 'offline');
    await bench.untilDevice('berlin-06', 'Unreachable');
    await act('approve');

    await eventually(async () =>
      expect((await bench.rollout('outage')).status?.progress).toBe('4/5'),
    );
    expect(await bench.reboots(targets)).toEqual([1, 0, 1, 1, 1]);
    expect((await bench.untilBlocked('outage', 'AdmissionBlocked')).status?.message).toContain(
      'berlin-06',
    );

    await bench.setFaults('berlin-06');
    expect(await act('follow')).toMatch(/Succeeded +17\.15\.04 +5\/5[^]*Normal +Approved/);
    const timeline = await bench.timeline();
    expect(peak(timeline, 'down')).toBeLessThanOrEqual(3);
    expect([
      peak(timeline, 'down', inSite('berlin')),
      peak(timeline, 'down', inSite('denver')),
    ]).toEqual([1, 1]);
  });

  describe('side by side', () => {
    it.concurrent('waits for the gate, a pause and the resume after the canary', async () => {
      const targets = ['amsterdam-02', 'amsterdam-03'];
      const act = await create('gated', targets, {
        gate: { name: 'change-desk' },
        pauseAfterCanary: true,
      });
      await act('approve');
      await untilReason('gated', 'WaitingForGate');
      await act('pause');
      await act('release', { WAVE: '1' });
      await eventually(async () =>
        expect(
          (await bench.upgradesOf('gated')).map(({ status }) => status?.managerAdmission?.reason),
        ).toEqual(['Paused', 'Paused']),
      );
      expect(await bench.reboots(targets)).toEqual([0, 0]);

      await act('resume');
      await untilReason('gated', 'CanaryResumeRequired');
      expect(await bench.reboots(targets)).toEqual([1, 0]);
      await act('resume');
      await bench.untilPhase('gated', 'Succeeded');
    });

    it.concurrent('keeps the slot of a failed switch, and goes on after a retry', async () => {
      const targets = ['berlin-02', 'berlin-03'];
      await bench.setFaults('berlin-02', 'boot-old-version');
      const act = await create('retried', targets);
      await act('approve');
      await untilReason('retried', 'BootedOldVersion');
      expect(await holders()).toContain('berlin-02');
      expect(await bench.reboots(targets)).toEqual([1, 0]);

      await bench.setFaults('berlin-02');
      await act('recover', { DEVICE: 'berlin-02', ACTION: 'Retry' });
      await bench.untilPhase('retried', 'Succeeded');
      expect(await bench.reboots(targets)).toEqual([2, 1]);
      await expect(bench.patchRollout('retried', { recoveries: [] })).rejects.toThrow(
        'recoveries is a record',
      );
    });

    it.concurrent('frees a settled switch, and succeeds without a skipped one', async () => {
      await bench.setFaults('chicago-03', 'boot-old-version');
      const act = await create('skipped', ['chicago-02', 'chicago-03']);
      await act('approve');
      await bench.untilPhase('skipped', 'Failed');
      await act('recover', { DEVICE: 'chicago-03', ACTION: 'Settle' });
      await eventually(async () =>
        expect((await bench.device('chicago-03')).status?.topologyLock).toBeUndefined(),
      );
      expect(await holders()).not.toContain('chicago-03');

      // Were its upgrade to go now, the campaign would make another, and reboot the switch again.
      const record = async () =>
        (await bench.upgradesOf('skipped')).find(
          ({ spec }) => spec.deviceRef.name === 'chicago-03',
        );
      const { name, uid } = (await record())!.metadata;
      await expect(bench.kubectl('delete', 'xeupgrade', name, '--timeout=6s')).rejects.toThrow();
      expect((await record())?.metadata.uid).toBe(uid);

      await act('recover', { DEVICE: 'chicago-03', ACTION: 'Skip' });
      await untilReason('skipped', 'SucceededWithSkips');
      await eventually(async () => expect(await record()).toBeUndefined());
      expect(await bench.reboots(['chicago-03'])).toEqual([1]);
    });

    it.concurrent('prepares, and reboots only after the second approval', async () => {
      const act = await create('prepared', ['chicago-04'], { strategy: 'PrepareOnly' });
      await act('approve');
      await untilReason('prepared', 'AwaitingActivation');
      expect((await bench.switches())['chicago-04']).toMatchObject({ transfers: 1, reboots: 0 });

      const { frozenPlan } = (await bench.rollout('prepared')).status!;
      const [FROM, UNTIL] = [
        new Date().toISOString(),
        new Date(Date.now() + 3_600_000).toISOString(),
      ];
      const blank = {
        planHash: frozenPlan!.hash,
        receipts: [],
        notBefore: FROM,
        notAfter: UNTIL,
        approvedBy: await bench.username(),
        approvedAt: FROM,
      };
      await expect(bench.patchRollout('prepared', { activationApproval: blank })).rejects.toThrow(
        'a copy of status.receipts',
      );
      await act('activate', { FROM, UNTIL });
      await bench.untilPhase('prepared', 'Succeeded');
    });

    it.concurrent('lets go of a prepared switch after a cancel and an invalidation', async () => {
      const act = await create('withdrawn', ['chicago-05'], { strategy: 'PrepareOnly' });
      await act('approve');
      await untilReason('withdrawn', 'AwaitingActivation');
      await act('cancel');
      await untilReason('withdrawn', 'InvalidationRequired');
      await act('invalidate');
      await bench.untilPhase('withdrawn', 'Cancelled');
      expect((await bench.device('chicago-05')).status?.topologyLock).toBeUndefined();
    });

    it.concurrent(
      'sees a reboot to its end when the rollout is deleted, and keeps the upgrades',
      async () => {
        const targets = ['denver-03', 'denver-04'];
        await bench.setFaults('denver-03', 'never-returns');
        await (
          await create('deleted', targets)
        )('approve');
        await eventually(async () => expect((await bench.switches())['denver-03']!.up).toBe(false));
        await bench.kubectl('delete', 'xerollout', 'deleted', '--wait=false');
        await bench.untilPhase('deleted', 'Cancelling');
        expect(await holders()).toContain('denver-03');

        await bench.setFaults('denver-03');
        await eventually(async () => expect(await bench.rollout('deleted')).toBeUndefined());
        const kept = await bench.upgradesOf('deleted');
        expect(kept.map(({ status }) => status?.phase)).toEqual(['Succeeded', 'Cancelled']);
        expect(await bench.reboots(targets)).toEqual([1, 0]);
        await bench.kubectl('delete', 'xeupgrade', kept[0]!.metadata.name, '--timeout=60s');
      },
    );
  });

  it('blocks on an invalid policy and on a replaced ledger, and goes on once each is mended', async () => {
    const { policy, ledger } = bench.lab.settings;
    const patchPolicy = (patch: object) =>
      bench.client.patch(configMaps, policy, patch, { type: 'merge' });
    const act = await create('governed', ['denver-05']);
    const { data } = (await bench.client.get(configMaps, policy))!;
    await patchPolicy({
      data: {
        [POLICY_KEY]: JSON.stringify({
          ...JSON.parse(data![POLICY_KEY]!),
          globalMaxUnavailable: 0,
        }),
      },
    });
    await act('approve');
    expect((await bench.untilBlocked('governed', 'PolicyInvalid')).status?.message).toContain(
      'globalMaxUnavailable: must be at least 1',
    );

    // Admission lets nobody do this, so it has to be broken open first.
    await bench.kubectl(
      'delete',
      'validatingadmissionpolicybindings',
      '-l',
      `${LABEL.partOf}=switchyard`,
    );
    await eventually(() =>
      bench.kubectl('delete', 'configmap', '-n', ledger.namespace, ledger.name),
    );
    await bench.kubectl('create', 'configmap', '-n', ledger.namespace, ledger.name);
    await patchPolicy({ data });
    await bench.untilBlocked('governed', 'LedgerReplaced');
    expect((await bench.switches())['denver-05']).toMatchObject({ transfers: 0, reboots: 0 });

    await patchPolicy({ metadata: { annotations: { [ANNOTATION.ledgerUid]: null } } });
    await applyManifests(bench.lab.plane, join(bench.lab.dir, 'manifests'));
    await bench.untilPhase('governed', 'Succeeded');
  });
}
