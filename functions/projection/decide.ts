import { deviceFacts } from '../../events/catalog/facts/device.ts';
import { verdict, withConditions, type Cause } from '../../shared/conditions/conditions.ts';
import { belongsTo, isBoundNode, nodeNameOf } from '../../shared/fleet/binding.ts';
import { leases, nodes, type Node } from '../../shared/kube/kinds.ts';
import { formatSelector, matchesSelector } from '../../shared/labels/selector.ts';
import { devices } from '../../shared/resources/kinds.ts';
import { FINALIZER } from '../../shared/resources/names.ts';
import {
  create,
  hasFinalizer,
  remove,
  setFinalizer,
  setStatus,
  update,
  type Write,
} from '../../shared/runtime/writes.ts';
import { bindingBlock, disagreement } from './identity.ts';
import { claimIdentity, workerLeases } from './leases.ts';
import { projectNode, type NodeIntent } from './node.ts';
import { guardCause, LEFT_FLEET, NOT_IN_FLEET, report, type Assessment } from './report.ts';
import type { EnrollmentState } from './state.ts';
import { assessTopology } from './topology.ts';

/** The next writes that bring a device, its Node and its Leases into line. */
export function decideEnrollment(state: EnrollmentState, now: Date): Write[] {
  const { device, node } = state;
  if (device.metadata.deletionTimestamp) return unenroll(state, now);

  const assessment = assess(state);
  const intent: NodeIntent = {
    device,
    topologyLabels: assessment.projection?.labels ?? {},
    guarded: guardCause(assessment) !== undefined,
    providerTaint: state.settings.providerTaint,
  };
  const identity = device.spec.physicalIdentity;
  const mayBind = identity !== undefined && !assessment.outside && !bindingBlock(state);

  // The Node comes before the status, so that no condition promises what the Node does not show.
  const reshape = isBoundNode(node, device) ? update(nodes, node, projectNode(node, intent)) : [];
  const writes = reshape.length > 0 || !mayBind ? reshape : bind(state, intent, identity);
  if (writes.length > 0) return writes;

  const newBinding =
    mayBind && node
      ? {
          nodeName: node.metadata.name,
          nodeUID: node.metadata.uid,
          deviceUID: device.metadata.uid,
          physicalIdentity: identity.toLowerCase(),
        }
      : undefined;
  return report(state, { ...assessment, newBinding }, now);
}

function assess(state: EnrollmentState): Assessment {
  const { device, policy } = state;
  const bound = device.status?.nodeIdentity !== undefined;
  const asOutsider = (outside: Cause): Assessment => ({
    outside,
    identityBlock: bound ? (bindingBlock(state) ?? disagreement(state)) : outside,
    projection: device.status?.topologyProjection,
  });
  if (policy.block) return asOutsider(policy.block);
  if (!matchesSelector(policy.policy.fleetSelector, device.metadata.labels)) {
    const selector = formatSelector(policy.policy.fleetSelector);
    return asOutsider(
      bound
        ? {
            reason: LEFT_FLEET,
            message: `The labels no longer match ${selector}, so the Node is guarded. Restore them, or delete the CiscoDevice to remove the Node.`,
          }
        : {
            reason: NOT_IN_FLEET,
            message: `To enroll this device, label it to match ${selector}.`,
          },
    );
  }
  const block = bindingBlock(state);
  const topology = assessTopology(device, policy.policy);
  // With no Node, nothing is in force yet that a change of labels would need approval to replace.
  return {
    ...topology,
    projection: bound || !block ? topology.projection : undefined,
    identityBlock: block ?? disagreement(state),
  };
}

/** In an order that leaves nothing behind, wherever it stops: finalizer, identity, Node, Leases. */
function bind(state: EnrollmentState, intent: NodeIntent, identity: string): Write[] {
  const { device, node } = state;
  if (!hasFinalizer(device, FINALIZER.device))
    return setFinalizer(devices, device, FINALIZER.device, true);
  if (!belongsTo(state.identityLease, device)) return claimIdentity(state, identity);
  if (!node)
    return create<Node>(nodes, projectNode({ metadata: { name: nodeNameOf(device) } }, intent));
  if (!belongsTo(node, device)) return update(nodes, node, projectNode(node, intent));
  return workerLeases(state, node, identity);
}

function unenroll(state: EnrollmentState, now: Date): Write[] {
  const { device, node, mutationLease } = state;
  if (!hasFinalizer(device, FINALIZER.device)) return [];
  const say = (cause: Cause): ReturnType<typeof withConditions> =>
    withConditions(device.status?.conditions, [verdict('Ready', false, cause)], {
      now,
      generation: device.metadata.generation,
    });

  const lock = device.status?.topologyLock;
  const holder = lock
    ? `Campaign ${lock.campaignName}`
    : belongsTo(mutationLease, device) && mutationLease?.spec?.holderIdentity;
  if (holder) {
    const message = `${holder} holds the switch. The deletion goes on when it lets go.`;
    return setStatus(devices, device, { conditions: say({ reason: 'DeletionWaiting', message }) });
  }
  if (device.status?.phase !== 'Deleting') {
    const conditions = say({
      reason: 'Deleting',
      message: 'The Node and its Leases are being removed.',
    });
    return setStatus(devices, device, { phase: 'Deleting', conditions }, [
      deviceFacts.removed.of({}),
    ]);
  }
  const ourLeases = [state.heartbeatLease, mutationLease, state.identityLease]
    .filter((lease) => lease !== undefined)
    .filter((lease) => belongsTo(lease, device));
  if (node && belongsTo(node, device)) return remove(nodes, node);
  if (ourLeases.length > 0) return ourLeases.flatMap((lease) => remove(leases, lease));
  return state.factsPublished ? setFinalizer(devices, device, FINALIZER.device, false) : [];
}
