import { Command } from 'commander';
import { DEFAULT_FLEET_SIZE } from '../../infra/local/lab/fleet.ts';
import type { DemoOptions } from '../demo/demo.ts';
import { untilInterrupted } from '../interrupt.ts';
import { wholeNumberBetween } from '../options.ts';
import { withExamples } from '../terminal/help.ts';

/** Any more would not fit the view into 24 lines. */
const MOST_SWITCHES = 48;

export function demoCommand(): Command {
  const command = new Command('demo')
    .description('Enroll and upgrade a simulated fleet, in a temporary lab.')
    .option('--once', 'exit after the upgrade, with 0 only if it succeeded')
    .option(
      '--devices <count>',
      'how many switches to simulate',
      wholeNumberBetween(1, MOST_SWITCHES),
      DEFAULT_FLEET_SIZE,
    )
    .action(async (options: DemoOptions) => {
      const wasInterrupted = await untilInterrupted(async (signal) => {
        const { demo } = await import('../demo/demo.ts');
        await demo(options, signal);
      });
      if (wasInterrupted && options.once) throw new Error('The demo was interrupted.');
    });
  return withExamples(command, [
    'A small fleet, and then exit',
    'switchyard demo --devices 8 --once',
  ]);
}
