import { evict } from '../../functions/drain/evict.ts';
import { disruptionBudgets, namespaces, nodes, pods } from '../../shared/kube/kinds.ts';
import { upgrades } from '../../shared/resources/kinds.ts';
import { ANNOTATION, FINALIZER, LABEL } from '../../shared/resources/names.ts';
import { eventually } from '../support/eventually.ts';
import {
  annotations,
  DRAINED,
  east,
  EAST,
  HOST,
  labels,
  podOn,
  send,
  WEST,
  type Fence,
} from './fence.ts';

const MARKER = { [ANNOTATION.drainSession]: 'east/spring-one' };
const MARK = { metadata: { annotations: MARKER, finalizers: [FINALIZER.drain] } };
const UNMARK = { metadata: { annotations: { [ANNOTATION.drainSession]: null }, finalizers: null } };
const SAFE = { [LABEL.drainSafe]: 'true' };

const key = (name: string, namespace = DRAINED) => ({ namespace, name });
const edit = (name: string, patch: object, subresource?: string) =>
  send.patch(pods, key(name), patch, subresource);
const eviction = (metadata: { namespace: string; name: string }) =>
  send.create(pods, { apiVersion: 'policy/v1', kind: 'Eviction', metadata }, 'eviction');

const CORDON = { ...annotations(MARKER), spec: { unschedulable: true } };
const UNCORDON = {
  ...annotations({ [ANNOTATION.drainSession]: null }),
  spec: { unschedulable: null },
};
const node = (name: string, patch: object) => send.patch(nodes, { name }, patch);

export function describeDrainedPods(fence: Fence) {
  const read = async (name: string) => (await fence.cluster.client.get(pods, key(name)))!;

  async function addPod(name: string, own: object = SAFE, namespace = DRAINED) {
    const pod = { metadata: { namespace, name, labels: { app: name, ...own } }, spec: podOn(HOST) };
    await eventually(() => fence.do('admin', send.create(pods, pod)));
    await fence.do(
      'projection',
      send.patch(pods, pod.metadata, labels({ [LABEL.hostedBy]: EAST })),
    );
  }

  beforeAll(async () => {
    await fence.do('admin', send.create(namespaces, { metadata: { name: DRAINED } }));
    for (const name of ['plain', 'marked', 'leaving', 'budgeted']) await addPod(name);
    await addPod('unlabelled', {});
    await addPod('outside', SAFE, WEST);
    await fence.do('drain', edit('marked', MARK), edit('leaving', MARK), eviction(key('leaving')));
    for (const name of ['open', 'ours', 'theirs'])
      await fence.do(
        'projection',
        send.create(nodes, { metadata: { name, labels: { [LABEL.deviceNamespace]: EAST } } }),
      );
    await fence.do('drain', node('ours', CORDON));
    await fence.do('admin', node('theirs', { spec: CORDON.spec }));
  });

  fence.refuses(
    'a DELETE of a marked Pod',
    /is being drained/,
    [['admin', 'replicaSets'], send.delete(pods, key('marked'))],
    'collector',
    ['admin', send.delete(pods, key('plain'))],
    ['drain', eviction(key('marked'))],
  );
  fence.refuses(
    'the last step of its deletion from anyone but the app worker',
    /is being drained/,
    [
      'admin',
      { ...send.delete(pods, key('leaving')), body: { gracePeriodSeconds: 0, dryRun: ['All'] } },
    ],
    'app',
  );
  const tampering = {
    'marking a Pod': edit('plain', MARK),
    'unmarking a Pod': edit('marked', UNMARK),
    "removing only drain's finalizer": edit('leaving', { metadata: { finalizers: null } }),
    'removing the marker through status': edit(
      'marked',
      annotations({ [ANNOTATION.drainSession]: null }),
      'status',
    ),
    'a Pod that is created marked': send.create(pods, {
      metadata: { ...key('new'), annotations: MARKER },
      spec: podOn(HOST),
    }),
  };
  for (const [title, request] of Object.entries(tampering))
    fence.refuses(
      title,
      /Only drain sets or removes/,
      ['admin', request],
      ['admin', edit('marked', labels({ note: 'x' }))],
      ['drain', edit('plain', MARK)],
      ['drain', edit('marked', UNMARK)],
    );

  fence.refuses(
    'an eviction outside the drain namespaces',
    /Drain evicts only in/,
    ['drain', eviction(key('outside', WEST))],
    'admin',
  );
  const overreach = {
    'a DELETE': send.delete(pods, key('plain')),
    'a label': edit('plain', labels({ note: 'x' })),
    "another's finalizer": edit('marked', {
      metadata: { finalizers: [FINALIZER.drain, 'example.com/x'] },
    }),
    'a marker without the finalizer': edit('plain', annotations(MARKER)),
    'a status': edit('plain', { status: { message: 'x' } }, 'status'),
  };
  for (const [title, request] of Object.entries(overreach))
    fence.refuses(
      `${title} from drain`,
      /never deletes a Pod/,
      ['drain', request],
      ['drain', edit('plain', MARK)],
    );
  for (const pod of [key('unlabelled'), key('outside', WEST)])
    fence.refuses(
      `a marker on the ${pod.name} Pod`,
      /Drain marks only Pods labelled/,
      ['drain', send.patch(pods, pod, MARK)],
      ['drain', edit('plain', MARK)],
    );

  fence.refuses(
    "a person's change to the cordon's marker",
    /Only drain marks a cordon/,
    ['admin', node('open', CORDON)],
    'drain',
    ['admin', node('ours', { spec: { unschedulable: null } })],
  );
  for (const [title, request] of Object.entries({
    "lifting another's cordon": node('theirs', UNCORDON),
    "claiming another's cordon": node('theirs', CORDON),
    'a taint': node('open', { spec: { taints: [{ key: 'x', effect: 'NoSchedule' }] } }),
  }))
    fence.refuses(
      `${title} by drain`,
      /its own cordon/,
      ['drain', request],
      ['drain', node('ours', UNCORDON)],
    );

  it('evicts only within the budget, and keeps an evicted Pod until drain lets go', async () => {
    const budget = key('budgeted');
    const allows = (disruptionsAllowed: number) =>
      eventually(async () =>
        expect((await fence.cluster.client.get(disruptionBudgets, budget))!.status).toMatchObject({
          expectedPods: 1,
          currentHealthy: 1,
          disruptionsAllowed,
        }),
      );
    const conditions = [{ type: 'Ready', status: 'True' }];
    await fence.do('app', send.status(pods, budget, { phase: 'Running', conditions }));
    await fence.do(
      'admin',
      send.create(disruptionBudgets, {
        metadata: budget,
        spec: { minAvailable: 1, selector: { matchLabels: { app: 'budgeted' } } },
      }),
    );
    await fence.do('drain', edit('budgeted', MARK));
    await allows(0);
    await expect(fence.do('drain', eviction(budget))).rejects.toMatchObject({ status: 429 });
    const before = await read('budgeted');
    expect(await evict(fence.as('drain'), before, 30)).toBe(false);
    expect(await read('budgeted')).toEqual(before);

    await fence.do('admin', send.patch(disruptionBudgets, budget, { spec: { minAvailable: 0 } }));
    await allows(1);
    expect(await evict(fence.as('drain'), before, 45)).toBe(true);
    expect((await read('budgeted')).metadata).toMatchObject({ deletionGracePeriodSeconds: 45 });
    await fence.as('app').delete(pods, before, { gracePeriodSeconds: 0 });
    expect((await read('budgeted')).metadata.finalizers).toEqual([FINALIZER.drain]);
    await fence.do('drain', edit('budgeted', UNMARK));
    expect(await read('budgeted')).toBeUndefined();
  });

  it('does not evict a Pod that has changed since it was read', async () => {
    const stale = await read('plain');
    await fence.do('admin', edit('plain', labels({ changed: 'true' })));
    await expect(evict(fence.as('drain'), stale, 30)).rejects.toMatchObject({ status: 409 });
    expect((await read('plain')).metadata.deletionTimestamp).toBeUndefined();
  });
}

export function describeDrainRecords(fence: Fence) {
  const AT = '2026-03-02T12:00:00.000Z';
  const pod = {
    ...key('web-1'),
    uid: 'p',
    workload: { kind: 'Deployment', name: 'web', uid: 'w' },
    graceSeconds: 30,
    phase: 'Selected',
  };
  const START = {
    ticket: 2,
    state: 'Preparing',
    reason: '',
    message: '',
    startedAt: AT,
    deadline: AT,
    policyHash: 'h',
    pods: [pod],
    inventoryRequest: 1,
  };
  const CLEAN = { ticket: 2, request: 1, configuration: 'c', applications: [] };
  const DONE = { state: 'Promoting', pods: [{ ...pod, phase: 'Complete' }] };
  const drain = (name: string, managerDrain: object | null) =>
    send.status(upgrades, east(name), { managerDrain });
  const answer = (name: string, workerDrain: object) =>
    send.status(upgrades, east(name), { workerDrain });
  const claim = (name: string, ticket = 2) =>
    send.status(upgrades, east(name), {
      activation: { ticket, pod: { name: 'w', uid: 'w' }, claimedAt: AT, version: '17.15.4' },
    });

  const STAGES: Record<string, [change?: object, inventory?: object]> = {
    unstarted: [],
    evicting: [{ state: 'Evicting', pods: [{ ...pod, phase: 'Protected' }] }],
    clean: [DONE, CLEAN],
    promoted: [DONE, CLEAN],
    settled: [{ state: 'Settled' }],
    'pod-left': [{ state: 'Promoting' }, CLEAN],
    unanswered: [DONE],
    unreadable: [DONE, { ...CLEAN, applications: undefined }],
    occupied: [DONE, { ...CLEAN, applications: [{ id: 'guestshell' }] }],
    'old-request': [DONE, { ...CLEAN, request: 0 }],
    'old-ticket': [DONE, { ...CLEAN, ticket: 1 }],
  };

  beforeAll(async () => {
    const limits = {
      namespaces: [DRAINED],
      maxPods: 8,
      maxTerminationGraceSeconds: 30,
      timeoutSeconds: 300,
    };
    const spec = {
      deviceRef: { name: 'one' },
      targetVersion: '17.15.4',
      imageSource: { preinstalled: {} },
      drain: limits,
    };
    for (const [name, [change, inventory]] of Object.entries(STAGES)) {
      await fence.do('campaign', send.create(upgrades, { metadata: east(name), spec }));
      if (change) await fence.do('drain', drain(name, START), drain(name, change));
      if (inventory) await fence.do('network', answer(name, inventory));
    }
    await fence.do('drain', drain('promoted', { state: 'Promoted' }));
  });

  fence.refuses(
    "drain's record from anyone else",
    /Only drain writes managerDrain/,
    [['network', 'ledger'], drain('unstarted', START)],
    'drain',
  );
  fence.refuses(
    'an inventory from drain',
    /Drain writes only managerDrain/,
    ['drain', answer('evicting', CLEAN)],
    'network',
  );
  fence.refuses(
    'an inventory from the ledger',
    /records no claim or reading/,
    ['ledger', answer('evicting', CLEAN)],
    'network',
  );
  for (const [title, request] of Object.entries({
    'a drain that starts halfway': drain('unstarted', { ...START, state: 'Evicting' }),
    'a second drain beside the first': drain('evicting', { ...START, ticket: 3 }),
    'a drain under an earlier ticket': drain('settled', { ...START, ticket: 1 }),
    'removing the record': drain('evicting', null),
  }))
    fence.refuses(
      title,
      /A drain starts from Preparing/,
      ['drain', request],
      ['drain', drain('settled', { ...START, ticket: 3 })],
    );
  const evicted = { ...pod, phase: 'EvictionRequested' };
  for (const [title, change] of Object.entries({
    'a Pod added': { pods: [evicted, { ...evicted, uid: 'q' }] },
    'a Pod dropped': { pods: [] },
    'another Pod': { pods: [{ ...evicted, uid: 'q' }] },
    'another namespace': { pods: [{ ...evicted, namespace: WEST }] },
    'another grace': { pods: [{ ...evicted, graceSeconds: 1 }] },
    'an earlier phase': { pods: [pod] },
    'an earlier state': { state: 'Guarded' },
    'an earlier request': { inventoryRequest: 0 },
    'another policy': { policyHash: 'i' },
    'a later deadline': { deadline: '2026-03-02T12:00:01.000Z' },
  }))
    fence.refuses(
      `a snapshot with ${title}`,
      /snapshot is immutable/,
      ['drain', drain('evicting', change)],
      ['drain', drain('evicting', { pods: [evicted], inventoryRequest: 2 })],
    );
  for (const name of [
    'evicting',
    'pod-left',
    'unanswered',
    'unreadable',
    'occupied',
    'old-request',
    'old-ticket',
  ])
    fence.refuses(
      `promoting the ${name} drain`,
      /is promoted only when/,
      ['drain', drain(name, { state: 'Promoted' })],
      ['drain', drain('clean', { state: 'Promoted' })],
    );
  for (const [name, ticket] of [
    ['unstarted', 2],
    ['clean', 2],
    ['settled', 2],
    ['promoted', 3],
  ] as const)
    fence.refuses(
      `a reboot under ticket ${ticket} beside the ${name} drain`,
      /only once its drain is Promoted/,
      ['network', claim(name, ticket)],
      ['network', claim('promoted')],
    );
}
