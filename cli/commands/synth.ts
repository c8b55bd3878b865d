import { Command } from 'commander';
import { configOption, path } from '../options.ts';
import { withExamples } from '../terminal/help.ts';

export function synthCommand(): Command {
  const command = new Command('synth')
    .description('Write the manifests, for kubectl apply. It contacts no cluster.')
    .addOption(configOption())
    .option('-o, --output <dir>', 'where to write them', path, 'dist')
    .action(async ({ config, output }: { config?: string; output: string }) => {
      const { writeManifests } = await import('../../infra/charts/write.ts');
      for (const file of writeManifests(config, output)) console.log(file);
    });
  return withExamples(command, ['Install', 'switchyard synth && kubectl apply -f dist/']);
}
