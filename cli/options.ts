import { InvalidArgumentError, Option } from 'commander';

export function wholeNumberBetween(least: number, most: number): (text: string) => number {
  return (text) => {
    const number = /^\d+$/.test(text) ? Number(text) : NaN;
    if (number >= least && number <= most) return number;
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  };
}

/** An unset shell variable would otherwise mean the current folder. */
export function path(text: string): string {
  if (text === '') throw new InvalidArgumentError('Give a path.');
  return text;
}

export function configOption(): Option {
  return new Option('--config <file>', 'the configuration (default: switchyard.yaml)').env(
    'SWITCHYARD_CONFIG',
  );
}
