import type { CloudEvent } from 'cloudevents';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describeFailure } from '../failure.ts';
import { describeScope, inScope, type ScopeOptions } from '../scope.ts';
import { streamData, type OutputOptions } from '../terminal/output.ts';
import { printable } from '../terminal/printable.ts';
import { describeFact } from './describe.ts';
import { followFacts } from './follow.ts';

export interface EventsOptions extends ScopeOptions, OutputOptions {
  readonly dir?: string;
  readonly for?: string;
  readonly follow: boolean;
}

export async function printFacts(options: EventsOptions, interrupted: AbortSignal): Promise<void> {
  const { dir, namespace, output, follow } = options;
  const format = output ? await streamData(output) : describeFact;
  const isWanted = ({ name, device, campaign }: CloudEvent<object>): boolean =>
    options.for === undefined || [name, device, campaign].includes(options.for);
  let hasPrinted = false;
  const done = new AbortController();
  process.stdout.on('error', () => done.abort());

  const where = dir
    ? { kubeconfig: kubeconfigOf(dir), namespace, allNamespaces: !namespace }
    : options;
  await inScope(where, (scope) =>
    followFacts(scope, {
      signal: AbortSignal.any([interrupted, done.signal]),
      onFact(event) {
        if (!isWanted(event)) return;
        hasPrinted = true;
        process.stdout.write(`${format(event)}\n`);
      },
      onCaughtUp() {
        const about = options.for === undefined ? '' : ` about "${printable(options.for)}"`;
        const isNarrowed = about || scope.namespace;
        if (!hasPrinted && isNarrowed)
          console.error(
            `There are no facts${about} in ${describeScope(scope)} so far. Check the name.`,
          );
        if (!follow) done.abort();
      },
      onOutage: (error) => console.error(`${describeFailure(error)} Trying again.`),
    }),
  );
}

function kubeconfigOf(dir: string): string {
  const kubeconfig = join(dir, 'kubeconfig');
  if (existsSync(kubeconfig)) return kubeconfig;
  throw new Error(`${dir} holds no lab. Check the path, or start one with switchyard up.`);
}
