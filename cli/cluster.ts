import type { Command } from 'commander';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { KubeClient } from '../shared/kube/client.ts';
import type { Connection } from '../shared/kube/connection.ts';

export interface ClusterOptions {
  readonly kubeconfig?: string;
  readonly context?: string;
}

/** Adds the options by which kubectl chooses a cluster. */
export function withClusterOptions(command: Command): Command {
  return command
    .option('--kubeconfig <file>', 'the kubeconfig (default: KUBECONFIG, then ~/.kube/config)')
    .option('--context <name>', "one of its contexts (default: the kubeconfig's current one)");
}

/** The caller closes the client. */
export async function connect(options: ClusterOptions): Promise<KubeClient> {
  return new KubeClient(await connectionTo(options));
}

export async function connectionTo({ kubeconfig, context }: ClusterOptions): Promise<Connection> {
  if (kubeconfig !== undefined && !existsSync(kubeconfig))
    throw new Error(`There is no kubeconfig at ${kubeconfig}. Check the path.`);
  // Left with nothing, the library would guess at a server on localhost.
  const { KUBECONFIG, KUBERNETES_SERVICE_HOST } = process.env;
  const isNamed = [kubeconfig, KUBECONFIG, KUBERNETES_SERVICE_HOST].some(Boolean);
  if (!isNamed && !existsSync(join(homedir(), '.kube', 'config')))
    throw new Error('No kubeconfig was found. Name one with --kubeconfig or KUBECONFIG.');

  const { kubeconfigConnection } = await import('../shared/kube/kubeconfig.ts');
  return kubeconfigConnection({ path: kubeconfig, context });
}
