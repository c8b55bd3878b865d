import { deviceFacts } from '../../events/catalog/facts/device.ts';
import {
  findCondition,
  unless,
  verdict,
  withConditions,
  type Cause,
} from '../../shared/conditions/conditions.ts';
import type { Fact } from '../../shared/facts/outbox.ts';
import { inputsOf, isBoundNode } from '../../shared/fleet/binding.ts';
import {
  AWAITING_OBSERVATION,
  GNOI_CONDITION,
  observationOf,
  reportedFault,
} from '../../shared/fleet/observation.ts';
import type { CiscoDevice, DeviceStatus } from '../../shared/resources/cisco-device.ts';
import { devices } from '../../shared/resources/kinds.ts';
import { ANNOTATION } from '../../shared/resources/names.ts';
import { setStatus, type Write } from '../../shared/runtime/writes.ts';
import type { EnrollmentState } from './state.ts';
import type { Topology } from './topology.ts';
import { unsupportedFields } from './unsupported.ts';

export const NOT_IN_FLEET = 'NotInFleet';
export const LEFT_FLEET = 'LeftFleet';

export interface Assessment extends Topology {
  /** Why the device is not handled as a member of the fleet at all. */
  readonly outside?: Cause;
  readonly identityBlock?: Cause;
  /** A binding that this write records for the first time. */
  readonly newBinding?: DeviceStatus['nodeIdentity'];
}

/** Why the Node is guarded. Waiting for the first probe hides no other cause. */
export function guardCause({
  outside,
  conflict,
  incomplete,
  identityBlock,
}: Assessment): Cause | undefined {
  return outside ?? conflict ?? incomplete ?? identityBlock;
}

export function report(state: EnrollmentState, assessment: Assessment, now: Date): Write[] {
  const { device, node } = state;
  const { outside, incomplete, conflict, identityBlock } = assessment;
  const reported = (type: string): Cause | undefined =>
    isBoundNode(node, device) ? reportedFault(node, device, type) : AWAITING_OBSERVATION;
  const guard = guardCause(assessment);
  const notReady = guard ?? reported('Ready') ?? reported(GNOI_CONDITION);
  const clear = { reason: 'NoneFound', message: 'Nothing is wrong with the labels.' };

  const verdicts = [
    unless('Ready', notReady, {
      reason: 'Enrolled',
      message: 'The switch is enrolled, and answers.',
    }),
    unless('Enrolled', guard, { reason: 'Enrolled', message: 'The guard is lifted.' }),
    unless('NodeIdentityReady', identityBlock, {
      reason: 'IdentityConfirmed',
      message: 'The spec, the binding and the switch name one chassis.',
    }),
    unless('TopologyReady', outside ?? conflict ?? incomplete, {
      reason: 'Projected',
      message: 'The Node carries the topology labels.',
    }),
    verdict('TopologyIncomplete', !!incomplete, incomplete ?? clear),
    verdict('TopologyConflict', !!conflict, conflict ?? clear),
    unless(GNOI_CONDITION, reported(GNOI_CONDITION), {
      reason: 'SecretsValid',
      message: 'The Secrets for gNOI are in order.',
    }),
    unsupportedFields(device.spec),
  ];
  const status: DeviceStatus = {
    phase: phaseOf(device, notReady),
    observedInputs: inputsOf(device),
    softwareVersion: observationOf(node, device)?.softwareVersion,
    nodeIdentity: device.status?.nodeIdentity ?? assessment.newBinding,
    topologyProjection: assessment.projection,
    conditions: withConditions(device.status?.conditions, verdicts, {
      now,
      generation: device.metadata.generation,
    }),
  };
  const facts = [
    ...bindingFacts(state, status),
    ...guardFacts(device, status, guard),
    ...(guard ? [] : reachabilityFacts(device, status, reported('Ready'))),
  ];
  return setStatus(devices, device, status, facts);
}

function phaseOf(device: CiscoDevice, notReady: Cause | undefined): DeviceStatus['phase'] {
  if (!notReady) return 'Ready';
  if (notReady.reason === NOT_IN_FLEET || notReady.reason === LEFT_FLEET) return 'Pending';
  const expected =
    notReady === AWAITING_OBSERVATION || device.status?.maintenanceSession?.phase === 'Active';
  return expected ? 'Provisioning' : 'Error';
}

function bindingFacts({ device, node }: EnrollmentState, status: DeviceStatus): Fact[] {
  const facts: Fact[] = [];
  if (status.nodeIdentity && !device.status?.nodeIdentity) {
    const { nodeName, nodeUID } = status.nodeIdentity;
    const adopted = device.metadata.annotations?.[ANNOTATION.adoptNodeUid] === node?.metadata.uid;
    facts.push(deviceFacts.bound.of({ nodeName, nodeUID, adopted }));
  }
  const [from, to] = [device.status?.topologyProjection, status.topologyProjection];
  if (from && to && from.effectiveLabelHash !== to.effectiveLabelHash) {
    facts.push(deviceFacts.reclassified.of({ from: from.labels, to: to.labels }));
  }
  return facts;
}

function guardFacts(
  device: CiscoDevice,
  { nodeIdentity }: DeviceStatus,
  guard: Cause | undefined,
): Fact[] {
  if (findCondition(device, 'Enrolled')?.reason === (guard?.reason ?? 'Enrolled')) return [];
  if (!guard) {
    return nodeIdentity
      ? [
          deviceFacts.enrolled.of({
            nodeName: nodeIdentity.nodeName,
            physicalIdentity: nodeIdentity.physicalIdentity,
          }),
        ]
      : [];
  }
  if (guard.reason === LEFT_FLEET) return [deviceFacts.left.of({})];
  return guard === AWAITING_OBSERVATION || guard.reason === NOT_IN_FLEET
    ? []
    : [deviceFacts.blocked.of(guard)];
}

/** The newest fact of the two is the record of what subscribers were last told. */
function reachabilityFacts(
  device: CiscoDevice,
  { softwareVersion }: DeviceStatus,
  fault: Cause | undefined,
): Fact[] {
  const { reachable, unreachable } = deviceFacts;
  const told = device.status?.facts?.findLast(
    ({ type }) => type === reachable.type || type === unreachable.type,
  );
  const wasUnreachable = told?.type === unreachable.type;
  if (!fault) return wasUnreachable ? [reachable.of({ softwareVersion })] : [];
  return wasUnreachable || fault === AWAITING_OBSERVATION ? [] : [unreachable.of(fault)];
}
