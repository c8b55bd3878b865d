import { Command } from 'commander';
import { untilInterrupted } from '../interrupt.ts';
import type { QualifyOptions } from '../qualify/qualify.ts';
import { withExamples } from '../terminal/help.ts';

export function qualifyCommand(): Command {
  const command = new Command('qualify')
    .description('Prove admission and scheduling on a disposable cluster. It touches no switch.')
    // No default, so that it never runs on whichever cluster happens to be current.
    .requiredOption('--kubeconfig <file>', 'the kubeconfig of a disposable cluster')
    .option('--context <name>', "one of its contexts (default: the kubeconfig's current one)")
    .option('--disposable', 'confirm that the cluster is disposable, and do not ask')
    .option('--config <file>', 'for a cluster without Switchyard (default: switchyard.yaml)')
    .option('--json', 'print one JSON object')
    .action(async (options: QualifyOptions & { json?: boolean }) => {
      const { qualify } = await import('../qualify/qualify.ts');
      const { formatReport } = await import('../preflight/preflight.ts');
      process.exitCode = 1;
      await untilInterrupted(async (signal) => {
        const report = await qualify(options, signal);
        console.log(options.json ? JSON.stringify(report) : formatReport(report));
        if (report.ok) process.exitCode = 0;
      });
    });
  return withExamples(command, [
    'On a throwaway cluster',
    'switchyard qualify --kubeconfig ./kubeconfig --disposable',
  ]);
}
