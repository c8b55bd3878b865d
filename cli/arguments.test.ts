import { withFlagsAfterCommand } from './arguments.ts';
import { createProgram } from './program.ts';

it.each([
  ['--context lab -A fleet -o json', 'fleet --context lab -A -o json'],
  ['-n fleet why fleet', 'why -n fleet fleet'],
  ['campaign --namespace=edge approve spring', 'campaign approve --namespace=edge spring'],
  ['-n edge flete', 'flete -n edge'],
  ['campaign pause spring --reason -n', 'campaign pause spring --reason -n'],
  ['--help', '--help'],
])('reads "%s" as "%s"', (given, meant) => {
  expect(withFlagsAfterCommand(createProgram(), given.split(' ')).join(' ')).toBe(meant);
});
