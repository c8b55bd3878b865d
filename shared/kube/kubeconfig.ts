import { KubeConfig } from '@kubernetes/client-node';
import type { RequestOptions } from 'node:https';
import type { Connection } from './connection.ts';

export interface KubeconfigOptions {
  /** Defaults to KUBECONFIG, then ~/.kube/config. */
  readonly path?: string;
  readonly context?: string;
}

export interface ContextConnection extends Connection {
  readonly context: string;
  /** The context's, if it names one. */
  readonly namespace?: string;
}

export function loadKubeconfig(path: string | undefined): KubeConfig {
  const config = new KubeConfig();
  if (path) config.loadFromFile(path);
  else {
    // As in kubectl, the first file of KUBECONFIG chooses the context. The library prefers the last.
    config.loadFromDefault(undefined, true);
    if (!config.getCurrentContext()) config.loadFromDefault();
  }
  return config;
}

/** Kept apart from the client, so that no function's bundle loads client-node. */
export async function kubeconfigConnection(
  options: KubeconfigOptions = {},
): Promise<ContextConnection> {
  const config = loadKubeconfig(options.path);
  if (options.context) config.setCurrentContext(options.context);

  const cluster = config.getCurrentCluster();
  if (!cluster) {
    const names = config.getContexts().map(({ name }) => name);
    throw new Error(
      `The kubeconfig has no cluster for context "${config.getCurrentContext()}". Choose one with --context${names.length > 0 ? `: ${names.join(', ')}` : ''}.`,
    );
  }
  const authenticate = async (): Promise<RequestOptions> => {
    const request: RequestOptions = { headers: {} };
    await config.applyToHTTPSOptions(request);
    return request;
  };
  const { ca, cert, key, rejectUnauthorized, servername } = await authenticate();
  const context = config.getCurrentContext();
  return {
    context,
    namespace: config.getContextObject(context)?.namespace,
    server: cluster.server,
    tls: { ca, cert, key, servername, rejectUnauthorized: rejectUnauthorized ?? true },
    headers: async () => (await authenticate()).headers as Record<string, string>,
  };
}
