import { resourcePath, type KubeClient } from '../../shared/kube/client.ts';
import { hasStatus } from '../../shared/kube/errors.ts';
import { pods, type Pod } from '../../shared/kube/kinds.ts';

/**
 * False means that the Pod's budget refused. The version keeps a late request off a Pod that
 * recovery has unmarked.
 */
export async function evict(client: KubeClient, pod: Pod, graceSeconds: number): Promise<boolean> {
  const { namespace, name, uid, resourceVersion } = pod.metadata;
  const body = {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { namespace, name },
    deleteOptions: { gracePeriodSeconds: graceSeconds, preconditions: { uid, resourceVersion } },
  };
  try {
    await client.call({ method: 'POST', path: resourcePath(pods, pod.metadata, 'eviction'), body });
    return true;
  } catch (error) {
    if (hasStatus(error, 429)) return false;
    throw error;
  }
}
