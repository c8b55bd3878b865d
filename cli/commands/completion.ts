import { Argument, Command } from 'commander';
import { SCRIPTS, type Shell } from '../completion/scripts.ts';
import { withExamples } from '../terminal/help.ts';

export function completionCommand(): Command {
  const command = new Command('completion')
    .description('Print a script that completes commands, options and names in a shell.')
    .addArgument(new Argument('<shell>', 'the shell').choices(Object.keys(SCRIPTS)))
    .action((shell: Shell) => console.log(SCRIPTS[shell]));
  return withExamples(
    command,
    ['In ~/.bashrc', 'source <(switchyard completion bash)'],
    ['In ~/.zshrc, after compinit', 'source <(switchyard completion zsh)'],
    ['In ~/.config/fish/config.fish', 'switchyard completion fish | source'],
  );
}
