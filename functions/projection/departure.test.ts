import { isHandedOff } from '../../shared/fleet/binding.ts';
import { enrollmentFault } from '../../shared/fleet/members.ts';
import { ANNOTATION, FINALIZER, LABEL } from '../../shared/resources/names.ts';
import {
  annotationsOf,
  enrolled,
  factsOf,
  fresh,
  leasesOf,
  markDeleted,
  reasonOf,
  settle,
  unlabel,
  type State,
} from '../../test/support/enrollment-states.ts';

type Change = (state: State) => unknown;

const lock: Change = ({ device }) => (device.status!.topologyLock = { campaignName: 'c' } as never);
const hold: Change = ({ mutationLease }) => (mutationLease!.spec!.holderIdentity = 'upgrade/1');
const upgrade =
  (phase: string, admission: string, deviceUID = 'device-uid'): Change =>
  (state) => {
    const spec = { campaign: { name: 'c', target: { deviceUID } } };
    const status = { phase, managerAdmission: { state: admission } };
    state.upgrades = [{ metadata: { name: 'c-edge' }, spec, status } as never];
  };

function free(state: State) {
  delete state.device.status!.topologyLock;
  delete state.mutationLease!.spec!.holderIdentity;
  state.upgrades = [];
}

function handingOff(uid = 'node-uid', state = enrolled()) {
  annotationsOf(state)[ANNOTATION.requestHandoff] = uid;
  return state;
}

it('holds a blocked device that has no Node only until its facts are out', () => {
  const state = { ...fresh(), factsPublished: false };
  delete state.device.spec.physicalIdentity;
  settle(state);
  expect(state.device.metadata.finalizers).toEqual([FINALIZER.device]);
  state.factsPublished = true;
  settle(state);
  expect([state.device.status?.phase, state.device.metadata.finalizers]).toEqual(['Error', []]);
});

describe('deletion', () => {
  it.each([1, 2, 3, 4, 5, 6])('leaves nothing when it comes after write %i', (made) => {
    const state = fresh();
    settle(state, made);
    markDeleted(state);
    settle(state);
    expect([state.node, leasesOf(state), state.device.metadata.finalizers]).toEqual([
      undefined,
      [],
      [],
    ]);
    expect(factsOf(state).at(-1)).toBe('removed');
  });

  it.each([
    ['a lock', lock],
    ['a held mutation Lease', hold],
  ])('waits for %s, and keeps the device healthy so that its upgrade can settle', (_, change) => {
    const state = enrolled();
    change(state);
    markDeleted(state);
    settle(state);
    expect(reasonOf(state)).toBe('DeletionWaiting');
    expect(enrollmentFault(state.device, state.node)).toBeUndefined();
    free(state);
    settle(state);
    expect(state.node).toBeUndefined();
  });
});

describe.each<[string, Change]>([
  ['deletion', markDeleted],
  ['a handoff', (state) => handingOff('node-uid', state)],
])('the start of %s', (_, leave) => {
  it('makes the device ineligible for a campaign before anything is removed', () => {
    const state = enrolled();
    leave(state);
    settle(state, 1);
    expect(leasesOf(state)).toHaveLength(3);
    expect(enrollmentFault(state.device, state.node)?.reason).toMatch(/Deleting|HandingOff/);
  });

  it('keeps the finalizer until the facts are published', () => {
    const state = { ...enrolled(), factsPublished: false };
    leave(state);
    settle(state);
    expect(state.device.metadata.finalizers).toEqual([FINALIZER.device]);
    state.factsPublished = true;
    settle(state);
    expect(state.device.metadata.finalizers).toEqual([]);
  });
});

describe('a handoff', () => {
  it('releases the Node in one write, changing only the marks of ownership', () => {
    const state = handingOff();
    state.node!.metadata.annotations!.note = 'kept';
    const expected = JSON.parse(JSON.stringify(state.node));
    unlabel(expected, LABEL.deviceNamespace);
    expected.metadata.annotations = { note: 'kept', [ANNOTATION.handedOff]: 'node-uid' };
    expect(settle(state).filter(({ resource }) => resource.kind === 'Node')).toHaveLength(1);
    expect([state.node, leasesOf(state)]).toEqual([expected, []]);
    expect(isHandedOff(state.device)).toBe(true);
    expect(factsOf(state)).toEqual(['bound', 'enrolled', 'handed-off']);
  });

  it.each<[string, Change]>([
    ['TopologyLocked', lock],
    ['MutationLeaseHeld', hold],
    ['UpgradeUnsettled', upgrade('Pending', 'Pending')],
    ['UpgradeUnsettled', upgrade('Failed', 'Granted')],
    ['UpgradePrepared', upgrade('Prepared', 'Settled')],
  ])('waits with %s, still enrolled, and then goes on (%#)', (reason, change) => {
    const state = handingOff();
    change(state);
    settle(state);
    expect(reasonOf(state, 'LegacyHandoffReady')).toBe(reason);
    expect(state.device.status?.legacyHandoff).toEqual({ phase: 'Preparing' });
    expect(enrollmentFault(state.device, state.node)).toBeUndefined();
    free(state);
    settle(state);
    expect(isHandedOff(state.device)).toBe(true);
  });

  it.each<[string, Change]>([
    ['a settled upgrade', upgrade('Succeeded', 'Settled')],
    ["another device's upgrade", upgrade('Pending', 'Pending', 'other-uid')],
    ['a device outside the fleet', (state) => unlabel(state.device, LABEL.managed)],
    ['a Node that is gone', (state) => (state.node = undefined)],
  ])('is not held by %s', (_, change) => {
    const state = handingOff();
    change(state);
    settle(state);
    expect(isHandedOff(state.device)).toBe(true);
  });

  it.each(['other-uid', ''])('is refused for the UID %j, until the request is withdrawn', (uid) => {
    const state = handingOff(uid);
    settle(state);
    expect(reasonOf(state, 'LegacyHandoffReady')).toBe('NodeUIDMismatch');
    expect([reasonOf(state), state.device.status?.legacyHandoff]).toEqual(['Enrolled', undefined]);
    state.device.metadata.annotations = {};
    settle(state);
    expect(reasonOf(state, 'LegacyHandoffReady')).toBeUndefined();
  });

  it('is refused for a device with no Node', () => {
    const state = handingOff('node-uid', fresh());
    unlabel(state.device, LABEL.managed);
    settle(state);
    expect(reasonOf(state, 'LegacyHandoffReady')).toBe('NotBound');
  });

  it.each([0, 1, 2, 3, 4, 5, 6])(
    'keeps the Node if the device is deleted after write %i',
    (made) => {
      const state = handingOff();
      settle(state, made);
      markDeleted(state);
      settle(state);
      expect(state.node?.metadata.annotations).toEqual({ [ANNOTATION.handedOff]: 'node-uid' });
      expect([leasesOf(state), state.device.metadata.finalizers]).toEqual([[], []]);
    },
  );

  it('leaves alone the Node and Leases of the device that adopted it', () => {
    const old = handingOff();
    settle(old);
    const next = { ...fresh(), node: old.node };
    next.device.metadata.uid = 'next-uid';
    annotationsOf(next)[ANNOTATION.adoptNodeUid] = 'node-uid';
    expect(reasonOf(enrolled(next))).toBe('Enrolled');
    expect(settle({ ...next, device: old.device })).toEqual([]);
  });
});
