import type * as k8s from '@kubernetes/client-node';
import type { KubeObject, Resource, Wire } from './objects.ts';

type Stored<Model> = Omit<Wire<Model>, 'metadata'> & KubeObject;

export type ClusterRole = Stored<k8s.V1ClusterRole>;
export type ClusterRoleBinding = Stored<k8s.V1ClusterRoleBinding>;
export type ConfigMap = Stored<k8s.V1ConfigMap>;
export type Deployment = Stored<k8s.V1Deployment>;
export type DisruptionBudget = Stored<k8s.V1PodDisruptionBudget>;
export type Job = Stored<k8s.V1Job>;
export type KubeEvent = Stored<k8s.CoreV1Event>;
export type Lease = Stored<k8s.V1Lease>;
export type Namespace = Stored<k8s.V1Namespace>;
export type Node = Stored<k8s.V1Node>;
export type NodeCondition = Wire<k8s.V1NodeCondition>;
export type Pod = Stored<k8s.V1Pod>;
export type ReplicaSet = Stored<k8s.V1ReplicaSet>;
export type Role = Stored<k8s.V1Role>;
export type RoleBinding = Stored<k8s.V1RoleBinding>;
export type Secret = Stored<k8s.V1Secret>;
export type ServiceAccount = Stored<k8s.V1ServiceAccount>;
export type Taint = Wire<k8s.V1Taint>;

export function namespaced<T extends KubeObject>(
  apiVersion: string,
  kind: string,
  plural: string,
): Resource<T> {
  return { apiVersion, kind, plural, namespaced: true };
}

export function clusterScoped<T extends KubeObject>(
  apiVersion: string,
  kind: string,
  plural: string,
): Resource<T> {
  return { apiVersion, kind, plural, namespaced: false };
}

const RBAC = 'rbac.authorization.k8s.io/v1';

export const clusterRoleBindings = clusterScoped<ClusterRoleBinding>(
  RBAC,
  'ClusterRoleBinding',
  'clusterrolebindings',
);
export const clusterRoles = clusterScoped<ClusterRole>(RBAC, 'ClusterRole', 'clusterroles');
export const configMaps = namespaced<ConfigMap>('v1', 'ConfigMap', 'configmaps');
export const deployments = namespaced<Deployment>('apps/v1', 'Deployment', 'deployments');
export const disruptionBudgets = namespaced<DisruptionBudget>(
  'policy/v1',
  'PodDisruptionBudget',
  'poddisruptionbudgets',
);
export const jobs = namespaced<Job>('batch/v1', 'Job', 'jobs');
export const kubeEvents = namespaced<KubeEvent>('v1', 'Event', 'events');
export const leases = namespaced<Lease>('coordination.k8s.io/v1', 'Lease', 'leases');
export const namespaces = clusterScoped<Namespace>('v1', 'Namespace', 'namespaces');
export const nodes = clusterScoped<Node>('v1', 'Node', 'nodes');
export const pods = namespaced<Pod>('v1', 'Pod', 'pods');
export const replicaSets = namespaced<ReplicaSet>('apps/v1', 'ReplicaSet', 'replicasets');
export const roleBindings = namespaced<RoleBinding>(RBAC, 'RoleBinding', 'rolebindings');
export const roles = namespaced<Role>(RBAC, 'Role', 'roles');
export const secrets = namespaced<Secret>('v1', 'Secret', 'secrets');
export const serviceAccounts = namespaced<ServiceAccount>(
  'v1',
  'ServiceAccount',
  'serviceaccounts',
);
