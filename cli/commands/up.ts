import { Command } from 'commander';
import { once } from 'node:events';

export function upCommand(): Command {
  return new Command('up')
    .description('Start a lab, and run until interrupted.')
    .requiredOption('--dir <folder>', "the lab's folder")
    .action(async ({ dir }: { dir: string }) => {
      const { startLab } = await import('../../infra/local/lab/lab.ts');
      const lab = await startLab({ dir });
      console.log(`ready ${lab.plane.kubeconfig}`);
      await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
      await lab.stop();
    });
}
