import { etcdPlatformEnv } from '../programs/search-path.ts';
import type { ServerFiles } from './credentials.ts';

const CONTROLLERS = [
  'clusterrole-aggregation',
  'daemonset',
  'deployment',
  'disruption',
  'garbage-collector',
  'job',
  'namespace',
  'node-ipam',
  'node-lifecycle',
  'pod-garbage-collector',
  'replicaset',
  'resourcequota',
  'root-ca-certificate-publisher',
  'serviceaccount',
  'serviceaccount-token',
  'taint-eviction',
  'ttl-after-finished',
  'validatingadmissionpolicy-status',
];

/** Nothing elects a leader or serves metrics, and the rate suits thousands of Nodes. */
const API_CLIENT = {
  'leader-elect': false,
  'secure-port': 0,
  'kube-api-qps': 500,
  'kube-api-burst': 1000,
};

/**
 * The API server cannot ask an older etcd how far it has come, so without these reports a watch of
 * a quiet kind times out after 3 s. A report can be two intervals late, since etcd skips the one after
 * a change. It is a variable since later releases refuse the flag.
 */
export const ETCD_ENV = {
  ...etcdPlatformEnv(),
  ETCD_EXPERIMENTAL_WATCH_PROGRESS_NOTIFY_INTERVAL: '1s',
};

export interface EtcdPorts {
  readonly client: number;
  readonly peer: number;
}

export const loopbackUrl = (port: number): string => `https://127.0.0.1:${port}`;

export function etcdFlags(
  dataDir: string,
  ports: EtcdPorts,
  { etcd }: ServerFiles,
  hardened = false,
): string[] {
  return toFlags({
    name: 'lab',
    'data-dir': dataDir,
    'listen-client-urls': loopbackUrl(ports.client),
    'advertise-client-urls': loopbackUrl(ports.client),
    'listen-peer-urls': loopbackUrl(ports.peer),
    'initial-advertise-peer-urls': loopbackUrl(ports.peer),
    'initial-cluster': `lab=${loopbackUrl(ports.peer)}`,
    'client-cert-auth': true,
    'trusted-ca-file': etcd.ca,
    'cert-file': etcd.cert,
    'key-file': etcd.key,
    'peer-client-cert-auth': true,
    'peer-trusted-ca-file': etcd.ca,
    'peer-cert-file': etcd.cert,
    'peer-key-file': etcd.key,
    'enable-grpc-gateway': false,
    // Only a crash of the machine then loses writes, but a lost claim could reboot a switch twice.
    'unsafe-no-fsync': !hardened,
    // A lone member waits out one election before it serves.
    'heartbeat-interval': 100,
    'election-timeout': 500,
    // The default keeps 100,000 writes in memory, and replays them at each start.
    'snapshot-count': 10_000,
    // Old versions stay for up to 10 minutes, and a large fleet could fill the default 2 GiB with them.
    'quota-backend-bytes': 8 * 2 ** 30,
    logger: 'zap',
    'log-level': 'warn',
  });
}

export function apiServerFlags(
  port: number,
  etcd: EtcdPorts,
  files: ServerFiles,
  hardened = false,
): string[] {
  return toFlags({
    'bind-address': '127.0.0.1',
    'secure-port': port,
    'advertise-address': '127.0.0.1',
    // Endpoints may not name a loopback address.
    'endpoint-reconciler-type': 'none',
    'service-cluster-ip-range': '10.96.0.0/16',
    'tls-cert-file': files.apiServer.cert,
    'tls-private-key-file': files.apiServer.key,
    'client-ca-file': files.apiServer.ca,
    'etcd-servers': loopbackUrl(etcd.client),
    'etcd-cafile': files.etcd.ca,
    'etcd-certfile': files.etcd.cert,
    'etcd-keyfile': files.etcd.key,
    'anonymous-auth': !hardened,
    'authorization-mode': 'Node,RBAC',
    'enable-admission-plugins': 'NodeRestriction',
    'service-account-issuer': 'https://kubernetes.default.svc.cluster.local',
    'service-account-key-file': files.tokenSigningKey,
    'service-account-signing-key-file': files.tokenSigningKey,
    profiling: false,
  });
}

export function controllerManagerFlags(kubeconfig: string, files: ServerFiles): string[] {
  return toFlags({
    ...API_CLIENT,
    kubeconfig,
    controllers: CONTROLLERS.map((name) => `${name}-controller`).join(','),
    // As in most clusters. Nothing routes these addresses.
    'allocate-node-cidrs': true,
    'cluster-cidr': '10.240.0.0/12',
    // Admission tells controllers apart by their usernames.
    'use-service-account-credentials': true,
    'root-ca-file': files.apiServer.ca,
    'service-account-private-key-file': files.tokenSigningKey,
  });
}

export function schedulerFlags(kubeconfig: string): string[] {
  return toFlags({ ...API_CLIENT, kubeconfig });
}

function toFlags(values: Record<string, string | number | boolean>): string[] {
  return Object.entries(values).map(([name, value]) => `--${name}=${String(value)}`);
}
