import { Command } from 'commander';
import { resolve } from 'node:path';
import { DEFAULT_PORT } from '../dashboard/protocol.ts';
import { untilInterrupted } from '../interrupt.ts';
import { wholeNumberBetween } from '../options.ts';
import { clusterFlags, inScope, withScopeOptions, type ScopeOptions } from '../scope.ts';
import { withExamples } from '../terminal/help.ts';

export function dashboardCommand(): Command {
  const command = withScopeOptions(new Command('dashboard'))
    .description('Serve a live, read-only page on loopback, until interrupted.')
    .option(
      '-p, --port <number>',
      `0 takes any free one (default: ${DEFAULT_PORT}, or any if that is in use)`,
      wholeNumberBetween(0, 65535),
    )
    .action(async (options: ScopeOptions & { port?: number }) => {
      const { serveDashboard } = await import('../dashboard/dashboard.ts');
      await untilInterrupted((signal) =>
        inScope(options, (scope) =>
          serveDashboard(scope, {
            port: options.port,
            clusterFlags: clusterFlags({
              context: scope.context,
              kubeconfig: options.kubeconfig && resolve(options.kubeconfig),
            }),
            signal,
            onListening: (url) => console.log(`The dashboard is at ${url}`),
          }),
        ),
      );
    });
  return withExamples(
    command,
    ['For the whole fleet', 'switchyard dashboard -A'],
    [
      'From a jump host',
      `ssh -tL ${DEFAULT_PORT}:127.0.0.1:${DEFAULT_PORT} jump switchyard dashboard`,
    ],
  );
}
