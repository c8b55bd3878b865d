// The figures that size an installation. docs/performance.md says how they are measured.

export const DEFAULT_SIZED_FOR = 1000;
export const MOST_SIZED_FOR = 20_000;

/** Of a function that holds nothing of the fleet. */
const BASE_MIB = 80;

/** What each switch adds to the peak of one Pod. */
const KIB_PER_SWITCH: Readonly<Record<string, number>> = {
  observe: 240,
  campaign: 170,
  ledger: 210,
  bridge: 113,
  projection: 111,
  // Not measured. Each lists about what projection holds.
  drain: 111,
  onboarding: 111,
};

/** In a container, Node lets its heap grow to about half of the limit. */
const HEADROOM = 2;
const LEAST_LIMIT_GIB = 1;

const SWITCHES_PER_OBSERVE_REPLICA = 1000;

/** For a function or the bridge, in steps of 256Mi. */
export function memoryLimitFor(name: string, fleetSize: number): string {
  const peakMiB = BASE_MIB + ((KIB_PER_SWITCH[name] ?? 0) * fleetSize) / 1024;
  const gibibytes = Math.max(LEAST_LIMIT_GIB, Math.ceil((HEADROOM * peakMiB) / 256) / 4);
  return Number.isInteger(gibibytes) ? `${gibibytes}Gi` : `${gibibytes * 1024}Mi`;
}

export function observeReplicasFor(fleetSize: number): number {
  return Math.ceil(fleetSize / SWITCHES_PER_OBSERVE_REPLICA);
}
