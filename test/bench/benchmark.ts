/** What is measured, and the bound that it should keep. */
export const TARGETS = {
  enrollRatio: { atMost: 2.5 },
  writesPerEnrollment: { atMost: 10 },
  growthRatio: { atMost: 1.1 },
  makespanRatio: { atMost: 1.15 },
  realMakespanRatio: { atMost: 1.05 },
  cablingGrantRatio: { atMost: 1.5 },
  coldStartRatio: { atMost: 3 },
  transferRatio: { atLeast: 0.8 },
  transferRssMiB: { atMost: 150 },
  idleRssMiB: { atMost: 400 },
  idleInvocations: { atMost: 0 },
  reactionP99Ms: { atMost: 100 },
  requestsPerUpgrade: { atMost: 130 },
  loginsPerSwitchHour: { atMost: 15 },
  heartbeatCostRatio: { atMost: 1.5 },
  upgradedAmong: { atLeast: 5000 },
  switchesHeld: { atLeast: 5000 },
  notReadyNodes: { atMost: 0 },
  fleetSeconds: { atMost: 10 },
  whySeconds: { atMost: 10 },
  planSeconds: { atMost: 10 },
  dashboardSeconds: { atMost: 10 },
};

export type Key = keyof typeof TARGETS;

/** One value for each run. */
export type Samples = Partial<Record<Key, number[]>>;

export interface BenchOptions {
  /** The keys that were asked for. A benchmark may skip the work of the others. */
  readonly keys: ReadonlySet<Key>;
  /** Replaces the benchmark's own number of runs. */
  readonly runs?: number;
  /** With a few switches and short waits, which shows only that a benchmark works. */
  readonly tiny?: boolean;
  /** The size of the large fleet. */
  readonly largeFleet?: number;
  /** Keeps figures at once, in place of returning them, so that a later failure loses none. */
  readonly keep: (figures: Partial<Record<Key, number>>) => void;
  /** Tells the figures behind a sample, such as its baseline. */
  readonly note: (message: string) => void;
}

/** Figures that share a setup. It measures each beside its baseline, and leaves nothing running. */
export interface Benchmark {
  readonly keys: readonly Key[];
  run(options: BenchOptions): Promise<Samples>;
}

/** By the nearest rank. */
export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? NaN) + (sorted[Math.ceil(middle)] ?? NaN)) / 2;
}

/** Takes a sample of each key, `runs` times over. */
export async function repeat(runs: number, run: () => Promise<Partial<Record<Key, number>>>) {
  const samples: Samples = {};
  for (let count = 0; count < runs; count++) {
    for (const [key, value] of Object.entries(await run()) as [Key, number][])
      (samples[key] ??= []).push(value);
  }
  return samples;
}

export async function secondsOf(work: () => Promise<unknown>) {
  const startedAt = performance.now();
  await work();
  return (performance.now() - startedAt) / 1000;
}

/** `a 3.0, b 1.5`, the largest first. */
export function breakdown(amounts: Record<string, number>, digits = 1) {
  return Object.entries(amounts)
    .filter(([, amount]) => Number(amount.toFixed(digits)) > 0)
    .sort(([, a], [, b]) => b - a)
    .map(([name, amount]) => `${name} ${amount.toFixed(digits)}`)
    .join(', ');
}

export const sum = (amounts: Record<string, number>) =>
  Object.values(amounts).reduce((total, amount) => total + amount, 0);
