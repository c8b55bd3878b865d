import type { Command } from 'commander';
import { code, page } from '../../infra/docs/markdown.ts';
import { createProgram } from '../program.ts';

/** The help of every command, as `--help` prints it. */
export function commandsPage(): string {
  const sections = (command: Command, line: string): string[] => [
    `## ${code(line)}`,
    `\`\`\`text\n${helpOf(command)}\`\`\``,
    ...command.commands.flatMap((child) => sections(child, `${line} ${child.name()}`)),
  ];
  return page(
    'Commands',
    '[The command line](../command-line.md) says what they have in common.',
    ...sections(createProgram(), 'switchyard'),
  );
}

function helpOf(command: Command): string {
  let text = '';
  command
    .configureOutput({
      writeOut: (piece) => (text += piece),
      getOutHelpWidth: () => 100,
      getOutHasColors: () => false,
    })
    .outputHelp();
  return text;
}
