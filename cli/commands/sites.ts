import { Command } from 'commander';
import { connectionTo, withClusterOptions } from '../cluster.ts';
import { untilInterrupted } from '../interrupt.ts';
import { path, wholeNumberBetween } from '../options.ts';
import type { AgentOptions } from '../sites/agent.ts';
import type { DeregisterOptions } from '../sites/deregister.ts';
import {
  dnsName,
  httpsUrl,
  labelList,
  type RegisterOptions,
  type Terminal,
} from '../sites/flags.ts';
import { withExamples } from '../terminal/help.ts';

/** Standard output carries the agent's YAML alone, so that it can be piped to kubectl. */
const TERMINAL: Terminal = {
  management: () => connectionTo({}),
  say: (message) => console.error(message),
};

function clusterCommand(description: string): Command {
  return new Command('cluster')
    .description(`${description} The management cluster comes from KUBECONFIG.`)
    .requiredOption('--namespace <name>', "the site's namespace on the management cluster", dnsName)
    .requiredOption('--cluster <name>', "the site's name", dnsName);
}

export function registerCommand(): Command {
  const cluster = clusterCommand('Register a site, or register it again.')
    .option('--labels <k=v,...>', 'labels for profiles to select by', labelList)
    .option('--shard <key>', "Sveltos' sharding annotation")
    .option('--kubeconfig <file>', "push: the site's kubeconfig, which is stored as it is", path)
    .option('--fleet-cluster-context <name>', 'push: make an account on the site of this context')
    .option('--service-account-token', 'push: give that account a token that never expires')
    .option('--pullmode', 'an agent at the site calls out; prints the YAML to apply there')
    .option('--token', 'pull: use a 24-hour token that is renewed every hour')
    .option('--management-cluster-url <url>', 'pull: the API server, as sites reach it', httpsUrl)
    .option(
      '--sveltos-namespace <name>',
      'pull: a further namespace whose token-renewal account may renew the token',
      dnsName,
    )
    .option('--image <reference>', "pull: the agent's image (default: that of the functions)")
    .action(async (options: RegisterOptions) => {
      const { register } = await import('../sites/register.ts');
      process.stdout.write(await register(options, TERMINAL));
    });
  withExamples(cluster, [
    'A site that calls out',
    'switchyard register cluster --namespace sites --cluster oslo --pullmode > agent.yaml',
  ]);
  return new Command('register').description('Register a site cluster.').addCommand(cluster);
}

export function deregisterCommand(): Command {
  const cluster = clusterCommand('Cut a site off, and remove its records. The site is not touched.')
    .option('--timeout <seconds>', 'the longest wait', wholeNumberBetween(1, 3600), 120)
    .action(async (options: DeregisterOptions) => {
      const { deregister } = await import('../sites/deregister.ts');
      await deregister(options, TERMINAL);
    });
  withExamples(cluster, [
    'Cut it off',
    'switchyard deregister cluster --namespace sites --cluster oslo',
  ]);
  return new Command('deregister').description('Deregister a site cluster.').addCommand(cluster);
}

export function agentCommand(): Command {
  const command = withClusterOptions(new Command('agent'))
    .description(
      "Run a site's agent outside a Pod, until interrupted. The kubeconfig is the site's.",
    )
    .requiredOption('--manifest <file>', 'the YAML that registration printed', path)
    .action(async (options: AgentOptions) => {
      await untilInterrupted(async (signal) => {
        const { agent } = await import('../sites/agent.ts');
        await agent(options, signal);
      });
    });
  return withExamples(command, [
    "With the site's own kubeconfig",
    'switchyard agent --manifest agent.yaml --kubeconfig oslo.kubeconfig',
  ]);
}
