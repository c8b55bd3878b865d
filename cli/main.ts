import { basename } from 'node:path';
import { withFlagsAfterCommand } from './arguments.ts';
import { COMPLETE } from './completion/scripts.ts';
import { describeFailure } from './failure.ts';
import { createProgram } from './program.ts';

const [, script = '', first, ...rest] = process.argv;
const program = createProgram(
  basename(script).startsWith('kubectl-') ? 'kubectl switchyard' : 'switchyard',
);

// A reader that has seen enough, such as head, is no failure. A full disk is.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  console.error(`error: Cannot write the output (${error.message}).`);
  process.exitCode = 1;
});

try {
  if (first === COMPLETE) {
    const { complete } = await import('./completion/complete.ts');
    const { clusterNames } = await import('./completion/names.ts');
    for (const candidate of await complete(program, rest, clusterNames)) console.log(candidate);
  } else {
    await program.parseAsync(withFlagsAfterCommand(program, process.argv.slice(2)), {
      from: 'user',
    });
  }
} catch (error) {
  console.error(process.env.SWITCHYARD_DEBUG ? error : `error: ${describeFailure(error)}`);
  process.exitCode = 1;
}
