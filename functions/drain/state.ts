import type { Cause } from '../../shared/conditions/conditions.ts';
import type { PolicyReading } from '../../shared/fleet/governance.ts';
import type {
  Deployment,
  DisruptionBudget,
  Node,
  Pod,
  ReplicaSet,
} from '../../shared/kube/kinds.ts';
import type { CiscoDevice } from '../../shared/resources/cisco-device.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';
import type { Settings } from '../../shared/runtime/settings.ts';

/** Everything in the namespaces whose Pods are to be drained. */
export interface Workloads {
  readonly pods: readonly Pod[];
  readonly replicaSets: readonly ReplicaSet[];
  readonly deployments: readonly Deployment[];
  readonly budgets: readonly DisruptionBudget[];
}

export interface DrainState {
  readonly settings: Settings;
  readonly upgrade: Upgrade;
  readonly policy: PolicyReading;
  readonly device?: CiscoDevice;
  /** Absent if the Node that was planned is gone. */
  readonly node?: Node;
  /** Those bound to the Node, in any namespace. */
  readonly pods: readonly Pod[];
  /** Why the campaign starts nothing new, which the ledger may not have seen yet. */
  readonly hold?: Cause;
  readonly workloads: Workloads;
  /** Read only for the start of a drain. */
  readonly otherNodes: readonly Node[];
  readonly otherUpgrades: readonly Upgrade[];
}
