import type { SecretReader } from '../../shared/fleet/endpoints.ts';
import type { KubeClient } from '../../shared/kube/client.ts';
import { secrets, type Secret } from '../../shared/kube/kinds.ts';

/** A thousand switches may share one Secret. Each is read once in `maxAgeMs`, however many ask. */
export function cachedSecrets(
  client: KubeClient,
  namespace: string,
  maxAgeMs: number,
): SecretReader {
  const reads = new Map<string, Promise<Secret | undefined>>();
  return (name) => {
    let read = reads.get(name);
    if (!read) {
      read = client.get(secrets, { namespace, name });
      reads.set(name, read);
      setTimeout(() => reads.delete(name), maxAgeMs).unref();
    }
    return read;
  };
}
