import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  startControlPlane,
  type ControlPlane,
} from '../../infra/local/control-plane/control-plane.ts';
import { kubectl, type KubectlOptions } from '../../infra/local/control-plane/kubectl.ts';
import { findPrograms } from '../../infra/local/programs/find-programs.ts';
import { KubeClient, resourcePath } from '../../shared/kube/client.ts';
import { serviceAccounts } from '../../shared/kube/kinds.ts';

/** The first run on a machine downloads the programs. */
export const INSTALL_TIMEOUT_MS = 20 * 60_000;

export interface TestCluster {
  plane: ControlPlane;
  client: KubeClient;
  kubectl: (args: readonly string[], options?: KubectlOptions) => Promise<string>;
}

/** A control plane for the enclosing suite. `plane` and `client` are set before its tests run. */
export function useControlPlane({ controllers }: { controllers?: boolean } = {}): TestCluster {
  const cluster = {} as TestCluster;
  cluster.kubectl = (args, options) => kubectl(cluster.plane, args, options);
  let dir: string | undefined;
  let plane: ControlPlane | undefined;
  let failure: Error | undefined;

  beforeAll(async () => {
    const programs = await findPrograms();
    dir = await mkdtemp(join(tmpdir(), 'switchyard-test-'));
    plane = await startControlPlane({ dir, programs, controllers });
    void plane.failed.then((error) => (failure = error));
    Object.assign(cluster, { plane, client: plane.client });
  }, INSTALL_TIMEOUT_MS);

  afterAll(async () => {
    await plane?.stop();
    if (dir) await rm(dir, { recursive: true, force: true });
    if (failure) throw failure;
  });

  return cluster;
}

export async function serviceAccountToken(plane: ControlPlane, namespace: string, name: string) {
  const { status } = await plane.client.call<{ status: { token: string } }>({
    method: 'POST',
    path: resourcePath(serviceAccounts, { namespace, name }, 'token'),
    body: { apiVersion: 'authentication.k8s.io/v1', kind: 'TokenRequest', spec: {} },
  });
  return status.token;
}

/** Acts as a ServiceAccount that already exists. */
export async function serviceAccountClient(plane: ControlPlane, namespace: string, name: string) {
  const authorization = `Bearer ${await serviceAccountToken(plane, namespace, name)}`;
  return new KubeClient({
    server: plane.server,
    tls: { ca: plane.caCertificate },
    headers: () => Promise.resolve({ authorization }),
  });
}
