import { Command, Option } from 'commander';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { connect, withClusterOptions, type ClusterOptions } from '../cluster.ts';
import { describeFact } from '../events/describe.ts';
import { describeFailure } from '../failure.ts';
import { untilInterrupted } from '../interrupt.ts';
import { path } from '../options.ts';

interface EventsOptions extends ClusterOptions {
  readonly dir?: string;
  readonly json?: boolean;
}

export function eventsCommand(): Command {
  const dir = new Option('--dir <folder>', "a lab's folder")
    .argParser(path)
    .conflicts(['kubeconfig', 'context']);
  return withClusterOptions(new Command('events').addOption(dir))
    .description('Follow the facts of devices, campaigns and upgrades.')
    .option('--json', 'print one structured CloudEvent per line')
    .action(async (options: EventsOptions) => {
      await untilInterrupted((signal) => printFacts(options, signal));
    });
}

async function printFacts(options: EventsOptions, interrupted: AbortSignal): Promise<void> {
  const { followFacts } = await import('../events/follow.ts');
  const client = await connect(options.dir ? { kubeconfig: kubeconfigOf(options.dir) } : options);
  const output = new AbortController();
  process.stdout.on('error', (error) => output.abort(error));
  try {
    await followFacts(client, {
      signal: AbortSignal.any([interrupted, output.signal]),
      onFact: (event) =>
        process.stdout.write(`${options.json ? JSON.stringify(event) : describeFact(event)}\n`),
      onOutage: (error) => console.error(`${describeFailure(error)} Trying again.`),
    });
  } finally {
    client.close();
  }
  // A reader that has seen enough, such as head, is no failure. A full disk is.
  const failure = output.signal.reason as NodeJS.ErrnoException | undefined;
  if (failure && failure.code !== 'EPIPE') throw failure;
}

function kubeconfigOf(dir: string): string {
  const kubeconfig = join(dir, 'kubeconfig');
  if (existsSync(kubeconfig)) return kubeconfig;
  throw new Error(`${dir} holds no lab. Check the path, or start one with switchyard up.`);
}
