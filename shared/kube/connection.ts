import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createSecureContext, type ConnectionOptions } from 'node:tls';

/** How to reach an API server, and as whom. */
export interface Connection {
  readonly server: string;
  readonly tls: ConnectionOptions;
  /** Credentials for one request. `rejected` says that the last ones got 401. */
  headers(rejected: boolean): Promise<Record<string, string>>;
}

export const SERVICE_ACCOUNT_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';
const TOKEN_REREAD_MS = 60_000;

/** The Pod's own ServiceAccount. The kubelet rotates the token file, so it is reread. */
export function inClusterConnection(env: NodeJS.ProcessEnv): Connection {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port) {
    throw new Error(
      'KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT are unset. Run this in a Pod.',
    );
  }
  const directory = env.SERVICE_ACCOUNT_DIR ?? SERVICE_ACCOUNT_DIR;
  let token = '';
  let readAt = -Infinity;
  return {
    server: `https://${host.includes(':') ? `[${host}]` : host}:${port}`,
    // One context serves every connection.
    tls: { secureContext: createSecureContext({ ca: readFileSync(join(directory, 'ca.crt')) }) },
    headers(rejected) {
      if (rejected || performance.now() - readAt > TOKEN_REREAD_MS) {
        token = readFileSync(join(directory, 'token'), 'utf8').trim();
        readAt = performance.now();
      }
      return Promise.resolve({ authorization: `Bearer ${token}` });
    },
  };
}
