import { Command } from 'commander';
import { connect, withClusterOptions, type ClusterOptions } from '../cluster.ts';

interface PlanOptions extends ClusterOptions {
  readonly filename: string;
  readonly namespace?: string;
  readonly json?: boolean;
}

export function planCommand(): Command {
  return withClusterOptions(new Command('plan'))
    .description('Forecast a campaign, and change nothing. Exits 1 if it would be refused.')
    .requiredOption(
      '-f, --filename <file>',
      'a manifest with an IOSXESoftwareRollout, or - for standard input',
    )
    .option('-n, --namespace <name>', 'the device namespace, if the manifest names none')
    .option('--json', 'print the forecast as JSON')
    .action(async (options: PlanOptions) => {
      const [{ readRollout }, { previewOn }, { renderPreview }] = await Promise.all([
        import('../plan/manifest.ts'),
        import('../plan/preview.ts'),
        import('../plan/render.ts'),
      ]);
      const manifest = readRollout(options.filename, options.namespace);
      const client = await connect(options);
      try {
        const preview = await previewOn(client, manifest);
        console.log(options.json ? JSON.stringify(preview, undefined, 2) : renderPreview(preview));
        if (preview.problems.length > 0) process.exitCode = 1;
      } finally {
        client.close();
      }
    });
}
