import { InvalidArgumentError } from 'commander';

export const wholeNumber = (least: number, most: number) => (text: string) => {
  if (!/^\d{1,15}$/.test(text) || Number(text) < least || Number(text) > most)
    throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
  return Number(text);
};
