import type { Command } from 'commander';

type Example = readonly [purpose: string, command: string];

/** Ends a command's help with examples, in kubectl's form. */
export function withExamples(command: Command, ...examples: Example[]): Command {
  const blocks = examples.map(([purpose, line]) => `  # ${purpose}\n  ${line}`);
  return command.addHelpText('after', `\nExamples:\n${blocks.join('\n\n')}`);
}
