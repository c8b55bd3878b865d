import { LABEL } from '../../shared/resources/names.ts';
import { withLab, type TestLab } from '../support/lab.ts';
import { inSite, peak } from '../support/timeline.ts';
import { breakdown, repeat, secondsOf, type Benchmark } from './benchmark.ts';
import { assertRebootedOnce, canary, enroll, KEEP_WARM, planCampaign } from './fleet.ts';
import { startCpuClock } from './processes.ts';

const SITE_SIZES = [...Array.from({ length: 19 }, (_, index) => index + 1), 10];
const SITES = SITE_SIZES.map((size, index) => ({ site: `s${index + 1}`, size }));
const FLEET = SITES.flatMap(({ site, size }) =>
  Array.from({ length: size }, (_, index) => {
    const name = `${site}-${index + 1}`;
    return { name, serial: name.toUpperCase(), site, zone: 'one', region: 'one' };
  }),
);

const MOST_DOWN = 20;
const MOST_DOWN_IN_SITE = 2;
const TRANSFERS = 10;
const ROUNDS = 10;
const TIMINGS = { transferMs: 300, installMs: 300, activateMs: 0, rebootMs: 20_000 };
const LOWER_BOUND_SECONDS =
  (TIMINGS.transferMs + TIMINGS.installMs + (1 + ROUNDS) * TIMINGS.rebootMs) / 1000;

const budgets = {
  maxConcurrentTransfers: TRANSFERS,
  maxUnavailable: MOST_DOWN,
  domains: [{ topologyKey: LABEL.site, maxUnavailable: MOST_DOWN_IN_SITE }],
};

async function assertWithinBudgets(bench: TestLab) {
  const timeline = await bench.timeline();
  const worstSite = Math.max(...SITES.map(({ site }) => peak(timeline, 'down', inSite(site))));
  if (peak(timeline, 'down') > MOST_DOWN || worstSite > MOST_DOWN_IN_SITE)
    throw new Error('The campaign exceeded a budget.');
}

export const makespan: Benchmark = {
  keys: ['makespanRatio'],
  run: ({ runs = 1, note }) =>
    repeat(runs, () =>
      withLab({ fleet: FLEET, enroll: false, timings: TIMINGS, ...KEEP_WARM }, async (bench) => {
        await enroll(bench);
        const run = await planCampaign(bench, 'makespan', { ...canary('s1-1'), budgets });
        const cpu = startCpuClock();
        const seconds = await secondsOf(run);
        const { ours, lab } = cpu();
        await assertRebootedOnce(bench);
        await assertWithinBudgets(bench);
        note(`${seconds.toFixed(1)} s from approval to Succeeded, against ${LOWER_BOUND_SECONDS}`);
        note(`CPU seconds: ${breakdown({ ...ours, ...lab })}`);
        return { makespanRatio: seconds / LOWER_BOUND_SECONDS };
      }),
    ),
};
