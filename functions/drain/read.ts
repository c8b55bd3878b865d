import { campaignHolds } from '../../shared/campaigns/gates.ts';
import { UNSETTLED } from '../../shared/campaigns/progress.ts';
import { readPolicy } from '../../shared/fleet/governance.ts';
import type { Selection } from '../../shared/kube/client.ts';
import {
  deployments,
  disruptionBudgets,
  nodes,
  pods,
  replicaSets,
} from '../../shared/kube/kinds.ts';
import type { KubeObject, Resource } from '../../shared/kube/objects.ts';
import { devices, rollouts, upgrades } from '../../shared/resources/kinds.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';
import type { Settings } from '../../shared/runtime/settings.ts';
import type { View } from '../../shared/runtime/view.ts';
import { awaitsReboot, currentDrain } from '../../shared/workloads/drain.ts';
import { isWorkload, podsOn } from '../../shared/workloads/pods.ts';
import type { DrainState } from './state.ts';

const ROLLOUT_GONE = { reason: 'Cancelled', message: 'The rollout is gone.' };

/** The upgrade was read first, so everything here is newer than its grant and its Node's taint. */
export async function readDrainState(
  view: View,
  settings: Settings,
  upgrade: Upgrade,
): Promise<DrainState | undefined> {
  const { campaign, deviceRef, drain: limits } = upgrade.spec;
  if (!campaign || !limits) return undefined;
  const { namespace } = upgrade.metadata;
  const { nodeName, nodeUID } = campaign.target;
  const [policy, rollout, device, node, bound] = await Promise.all([
    readPolicy(view, settings),
    view.get(rollouts, { namespace, name: campaign.name }),
    view.get(devices, { namespace, name: deviceRef.name }),
    view.get(nodes, { name: nodeName }),
    view.list(pods, podsOn(nodeName)),
  ]);

  const drain = currentDrain(upgrade);
  const pending =
    drain?.pods.filter(({ phase }) => phase !== 'Complete') ??
    bound.filter(isWorkload).map(({ metadata }) => metadata);
  const concerned = limits.namespaces.filter(
    (name) =>
      awaitsReboot(upgrade) &&
      settings.drainNamespaces.includes(name) &&
      pending.some((pod) => pod.namespace === name),
  );
  const listIn = async <T extends KubeObject>(
    resource: Resource<T>,
    namespaces: readonly string[],
    selection: Selection = {},
  ): Promise<T[]> =>
    (
      await Promise.all(
        namespaces.map((each) => view.list(resource, { ...selection, namespace: each })),
      )
    ).flat();
  const busy = concerned.length > 0;
  const [allPods, sets, owners, budgets, allNodes, unsettled] = await Promise.all([
    listIn(pods, concerned),
    listIn(replicaSets, concerned),
    listIn(deployments, concerned),
    listIn(disruptionBudgets, concerned),
    busy && !drain ? view.list(nodes) : [],
    busy ? listIn(upgrades, settings.deviceNamespaces, UNSETTLED) : [],
  ]);
  return {
    settings,
    upgrade,
    policy,
    device,
    node: node?.metadata.uid === nodeUID ? node : undefined,
    pods: bound,
    hold:
      rollout?.metadata.uid === campaign.uid
        ? campaignHolds(rollout, new Date())(upgrade)
        : ROLLOUT_GONE,
    workloads: { pods: allPods, replicaSets: sets, deployments: owners, budgets },
    otherNodes: allNodes.filter(({ metadata }) => metadata.name !== nodeName),
    otherUpgrades: unsettled.filter(({ metadata }) => metadata.uid !== upgrade.metadata.uid),
  };
}
