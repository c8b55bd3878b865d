import fc from 'fast-check';

const SEED = Number(process.env.FUZZ_SEED ?? 1);
const MULTIPLIER = Number(process.env.FUZZ_RUNS ?? 1);
if (!Number.isInteger(SEED) || !(MULTIPLIER >= 1))
  throw new Error('FUZZ_SEED must be a whole number, and FUZZ_RUNS at least 1.');

/** Of the inputs, at least this share must be accepted, and this share refused. */
const FLOOR = 0.03;

export const KIB = 1024;
export const MIB = 1024 * KIB;

/** What a crash says, even when it is wrapped in an error of ours. */
export const CRASH =
  /call stack size|is not a function|is not iterable|Cannot read propert|Cannot convert|Invalid (URL|time value|string length)/;

interface Options {
  readonly runs?: number;
  /** The classes that it may throw. A subclass does not count, so `Error` admits no `TypeError`. */
  readonly throws?: readonly unknown[];
}

/** `parse` refuses an input by giving false or undefined, or by throwing one of `throws`. */
export async function fuzz<T>(
  inputs: fc.Arbitrary<T>,
  parse: (input: T) => unknown,
  { runs = 200, throws = [] }: Options = {},
) {
  const numRuns = Math.ceil(runs * MULTIPLIER);
  let accepted = 0;
  const property = fc.asyncProperty(inputs, async (input) => {
    try {
      const result = await parse(input);
      if (result !== undefined && result !== false) accepted++;
    } catch (error) {
      const { constructor, message } = error as Error;
      if (!throws.includes(constructor) || !message || CRASH.test(message)) throw error;
    }
  });
  await fc.assert(property, { seed: SEED, numRuns, includeErrorInReport: true });
  expect('polluted' in {}).toBe(false);
  expect(accepted).toBeGreaterThanOrEqual(numRuns * FLOOR);
  expect(numRuns - accepted).toBeGreaterThanOrEqual(numRuns * FLOOR);
}

/** `attempt` must succeed at the limit, and one past it throw a message that holds `named`. */
export async function expectLimit(
  limit: number,
  attempt: (size: number) => unknown,
  named = String(limit),
) {
  await attempt(limit);
  await expect(Promise.resolve(limit + 1).then(attempt)).rejects.toThrow(named);
}
