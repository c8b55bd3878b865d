import { Command, Option } from 'commander';
import { connect, withClusterOptions, type ClusterOptions } from '../cluster.ts';
import { withExamples } from '../terminal/help.ts';
import { outputOption, print, type OutputOptions } from '../terminal/output.ts';

interface PlanOptions extends ClusterOptions, OutputOptions {
  readonly filename: string;
  readonly namespace?: string;
}

export function planCommand(): Command {
  const command = withClusterOptions(new Command('plan'))
    .description('Forecast a campaign, and change nothing. Exits 1 if it would be refused.')
    .requiredOption(
      '-f, --filename <file>',
      'a manifest with an IOSXESoftwareRollout, or - for standard input',
    )
    .option('-n, --namespace <name>', 'the device namespace, if the manifest names none')
    .addOption(outputOption())
    .addOption(new Option('--json', 'the same as -o json').implies({ output: 'json' }))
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
        await print(preview, options.output, () => renderPreview(preview));
        if (preview.problems.length > 0) process.exitCode = 1;
      } finally {
        client.close();
      }
    });
  return withExamples(command, ['Before you apply it', 'switchyard plan -f campaign.yaml']);
}
