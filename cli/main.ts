import { Command } from 'commander';
import { basename } from 'node:path';
import { demoCommand } from './commands/demo.ts';
import { eventsCommand } from './commands/events.ts';
import { imageCommand } from './commands/image.ts';
import { importCommand } from './commands/import.ts';
import { preflightCommand } from './commands/preflight.ts';
import { qualifyCommand } from './commands/qualify.ts';
import { retireCommand } from './commands/retire.ts';
import { planCommand } from './commands/plan.ts';
import { agentCommand, deregisterCommand, registerCommand } from './commands/sites.ts';
import { synthCommand } from './commands/synth.ts';
import { upCommand } from './commands/up.ts';
import { describeFailure } from './failure.ts';

/** Each of these imports its heavy code inside its action, so that `--help` answers at once. */
const COMMANDS = [
  // In the order of the help.
  demoCommand,
  upCommand,
  eventsCommand,
  imageCommand,
  synthCommand,
  preflightCommand,
  qualifyCommand,
  retireCommand,
  importCommand,
  planCommand,
  registerCommand,
  deregisterCommand,
  agentCommand,
];

const isPlugin = basename(process.argv[1] ?? '').startsWith('kubectl-');
const program = new Command(isPlugin ? 'kubectl switchyard' : 'switchyard')
  .description('Runs a fleet of network switches from Kubernetes.')
  .showHelpAfterError('Add --help to see the options.');
for (const command of COMMANDS) program.addCommand(command().copyInheritedSettings(program));

try {
  await program.parseAsync();
} catch (error) {
  console.error(process.env.SWITCHYARD_DEBUG ? error : `error: ${describeFailure(error)}`);
  process.exitCode = 1;
}
