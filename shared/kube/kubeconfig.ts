import { KubeConfig } from '@kubernetes/client-node';
import type { RequestOptions } from 'node:https';
import type { Connection } from './connection.ts';

export interface KubeconfigOptions {
  /** Defaults to KUBECONFIG, then ~/.kube/config. */
  readonly path?: string;
  readonly context?: string;
}

/** Kept apart from the client, so that no function's bundle loads client-node. */
export async function kubeconfigConnection(options: KubeconfigOptions = {}): Promise<Connection> {
  const config = new KubeConfig();
  if (options.path) config.loadFromFile(options.path);
  else {
    // As in kubectl, the first file of KUBECONFIG chooses the context. The library prefers the last.
    config.loadFromDefault(undefined, true);
    if (!config.getCurrentContext()) config.loadFromDefault();
  }
  if (options.context) config.setCurrentContext(options.context);

  const cluster = config.getCurrentCluster();
  if (!cluster) {
    throw new Error(
      `The kubeconfig has no cluster for context "${config.getCurrentContext()}". Choose one with --context.`,
    );
  }
  const authenticate = async (): Promise<RequestOptions> => {
    const request: RequestOptions = { headers: {} };
    await config.applyToHTTPSOptions(request);
    return request;
  };
  const { ca, cert, key, rejectUnauthorized, servername } = await authenticate();
  return {
    server: cluster.server,
    tls: { ca, cert, key, servername, rejectUnauthorized: rejectUnauthorized ?? true },
    headers: async () => (await authenticate()).headers as Record<string, string>,
  };
}
