import { Option, type Command } from 'commander';
import { KubeClient } from '../shared/kube/client.ts';
import { connectionTo, withClusterOptions, type ClusterOptions } from './cluster.ts';
import { namespaceName } from './import/flags.ts';
import { shellWord } from './terminal/printable.ts';

export interface ScopeOptions extends ClusterOptions {
  readonly namespace?: string;
  readonly allNamespaces?: boolean;
}

/** Where a command looks, and as whom. */
export interface Scope {
  readonly client: KubeClient;
  readonly context: string;
  /** Absent means every namespace. */
  readonly namespace?: string;
}

export function withScopeOptions(command: Command): Command {
  return withClusterOptions(command)
    .option(
      '-n, --namespace <name>',
      "the namespace (default: the context's, or all if it names none)",
      namespaceName,
    )
    .addOption(
      new Option('-A, --all-namespaces', 'look in every namespace').conflicts('namespace'),
    );
}

/** Where kubectl would fall back on `default`, which never holds switches, this takes them all. */
export async function inScope<T>(
  options: ScopeOptions,
  work: (scope: Scope) => Promise<T>,
): Promise<T> {
  const connection = await connectionTo(options);
  const namespace = options.allNamespaces ? undefined : (options.namespace ?? connection.namespace);
  const client = new KubeClient(connection);
  try {
    return await work({ client, context: connection.context, namespace });
  } finally {
    client.close();
  }
}

export function describeScope({ namespace }: Pick<Scope, 'namespace'>): string {
  return namespace ? `namespace ${namespace}` : 'any namespace';
}

export function clusterFlags({ kubeconfig, context }: ClusterOptions): string {
  return Object.entries({ context, kubeconfig })
    .flatMap(([flag, value]) => (value ? `--${flag} ${shellWord(value)}` : []))
    .join(' ');
}

/** The flags that aim a suggested command at the same cluster and namespace. */
export function flagsFor(options: ClusterOptions, namespace: string): string {
  return `-n ${namespace} ${clusterFlags(options)}`.trimEnd();
}
