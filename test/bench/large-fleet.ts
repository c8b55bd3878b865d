import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { MAX_FLEET_SIZE } from '../../infra/local/lab/fleet.ts';
import { isTrue } from '../../shared/conditions/conditions.ts';
import { memberSelections } from '../../shared/fleet/members.ts';
import { watchObjects } from '../../shared/kube/informer.ts';
import { nodes } from '../../shared/kube/kinds.ts';
import { LABEL } from '../../shared/resources/names.ts';
import { launchChromium, openPage } from '../support/browser.ts';
import { SWITCHYARD } from '../support/cli-process.ts';
import { withLab, type TestLab } from '../support/lab.ts';
import { breakdown, secondsOf, sum, type Benchmark, type BenchOptions } from './benchmark.ts';
import { assertRebootedOnce, cabledLab, canary, enroll, KEEP_WARM } from './fleet.ts';
import { planCampaign, sitesFor, untilMapped } from './fleet.ts';
import { startCpuClock, startMemoryWatch } from './processes.ts';

const HOLD_SECONDS = 600;
const UPGRADED = 200;
const BATCH = 500;
/** Shares of the machine at rest. Past the first a campaign would lack room, and past the second a further batch. */
const MOST_AT_REST = { toUpgrade: 0.35, toGrow: 0.6 };
/** Two renewals of each Lease. */
const REST_SECONDS = 40;
const budgets = {
  maxConcurrentTransfers: 10,
  maxUnavailable: 20,
  domains: [{ topologyKey: LABEL.site, maxUnavailable: 2 }],
};

/** How many Nodes were not Ready at some moment of the wait. */
async function notReadyDuring({ client, names }: TestLab, seconds: number) {
  const [seen, notReady] = [new Set<string>(), new Set<string>()];
  const done = new AbortController();
  await new Promise<void>((onSynced) => {
    void watchObjects(client, nodes, {
      selection: memberSelections().nodes,
      signal: done.signal,
      onSynced,
      onChange(node) {
        seen.add(node.metadata.name);
        if (!isTrue(node, 'Ready')) notReady.add(node.metadata.name);
      },
    });
  });
  await sleep(seconds * 1000);
  done.abort();
  if (seen.size !== names.length) throw new Error(`Only ${seen.size} Nodes were watched.`);
  return notReady.size;
}

const commandOn = ({ lab, namespace }: TestLab, args: string[]) => [
  ...[SWITCHYARD, ...args],
  ...['--kubeconfig', lab.plane.kubeconfig, '-n', namespace],
];

/** From the start of the built command to its end. */
function commandSeconds(bench: TestLab, args: string[], expected: string) {
  return secondsOf(async () => {
    const { stdout } = await promisify(execFile)(process.execPath, commandOn(bench, args), {
      maxBuffer: Infinity,
    });
    if (!stdout.includes(expected)) throw new Error(`No "${expected}" in:\n${stdout.slice(-2000)}`);
  });
}

/** From the start of the command until a browser, which runs already, shows every switch. */
async function dashboardSeconds(bench: TestLab) {
  const browser = await launchChromium();
  const server = spawn(process.execPath, commandOn(bench, ['dashboard', '--port', '0']), {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(server, 'exit');
  try {
    return await secondsOf(async () => {
      const [line] = await Promise.race([once(createInterface(server.stdout), 'line'), exited]);
      const url = /http:\S+/.exec(String(line))?.[0];
      if (!url) throw new Error('The dashboard did not start.');
      const { page } = await openPage(browser, url);
      await page
        .locator('.tile')
        .nth(bench.names.length - 1)
        .waitFor();
    });
  } finally {
    server.kill();
    await Promise.all([exited, browser.close()]);
  }
}

/** Runs the work, and gives the share of the machine that it took. */
async function measured(title: string, note: BenchOptions['note'], work: () => Promise<unknown>) {
  const cpu = startCpuClock();
  const seconds = await secondsOf(work);
  const { ours, lab } = cpu();
  note(`${title}: ${seconds.toFixed(0)} s; CPU seconds: ${breakdown({ ...ours, ...lab })}`);
  return (sum(ours) + sum(lab)) / seconds / availableParallelism();
}

/** Gives a function that enrolls batch after batch, until the fleet takes over that share of the machine at rest. */
function growing(whole: TestLab, { note }: BenchOptions) {
  let [size, share] = [0, 0];
  const enrolled = () => whole.limitedTo(whole.names.slice(0, size));
  return async (mostAtRest: number) => {
    while (size < whole.names.length && share <= mostAtRest) {
      const batch = whole.names.slice(size, size + BATCH);
      size += batch.length;
      await measured(`enrolling up to ${size}`, note, async () => {
        await enroll(enrolled(), batch);
        await untilMapped(enrolled());
      });
      if (size < whole.names.length)
        share = await measured('at rest', note, () => sleep(REST_SECONDS * 1000));
    }
    return enrolled();
  };
}

const planOf = (devices: string[]) => ({
  targets: { devices, maxTargets: UPGRADED },
  ...canary(devices[0]!),
  budgets,
});

async function upgradeSome(bench: TestLab, { keep, note, tiny }: BenchOptions) {
  const devices = bench.names.slice(0, tiny ? 1 : UPGRADED);
  await measured(`upgrading ${devices.length}`, note, async () => {
    const run = await planCampaign(bench, 'large', planOf(devices));
    await run();
  });
  await assertRebootedOnce(bench, devices);
  keep({ upgradedAmong: bench.names.length });
}

async function hold(bench: TestLab, { keep, note, tiny }: BenchOptions) {
  const seconds = tiny ? 5 : HOLD_SECONDS;
  await measured('holding them', note, async () =>
    keep({ notReadyNodes: await notReadyDuring(bench, seconds), switchesHeld: bench.names.length }),
  );
}

async function timeCommands(bench: TestLab, { keep, tiny }: BenchOptions) {
  const { names } = bench;
  const plan = planOf(names.slice(tiny ? -1 : -UPGRADED));
  const file = join(bench.lab.dir, 'next-plan.json');
  await writeFile(file, JSON.stringify(await bench.rolloutManifest('next', [], plan)));
  const [last = '', total] = [names.at(-1), names.length.toLocaleString('en')];
  const timings = {
    fleetSeconds: () => commandSeconds(bench, ['fleet'], `${total} switches`),
    whySeconds: () => commandSeconds(bench, ['why', last], last),
    planSeconds: () => commandSeconds(bench, ['plan', '-f', file], 'Expected finish'),
    dashboardSeconds: () => dashboardSeconds(bench),
  };
  // The fleet took too long to enroll for one command to end the run.
  const failures: unknown[] = [];
  for (const [key, time] of Object.entries(timings))
    await time().then(
      (seconds) => keep({ [key]: seconds }),
      (error: unknown) => failures.push(error),
    );
  for (const failure of failures) console.error(failure);
  if (failures.length > 0) throw new Error(`${failures.length} of the commands failed.`);
}

const HELD_KEYS = [
  'switchesHeld',
  'notReadyNodes',
  'fleetSeconds',
  'whySeconds',
  'planSeconds',
  'dashboardSeconds',
] as const;

export const largeFleet: Benchmark = {
  keys: ['upgradedAmong', ...HELD_KEYS],
  run(options) {
    const size = options.largeFleet ?? (options.tiny ? 4 : MAX_FLEET_SIZE);
    return withLab(cabledLab(sitesFor(size), KEEP_WARM), async (bench) => {
      const peaks = startMemoryWatch();
      try {
        const growTo = growing(bench, options);
        if (options.keys.has('upgradedAmong'))
          await upgradeSome(await growTo(MOST_AT_REST.toUpgrade), options);
        if (!HELD_KEYS.some((key) => options.keys.has(key))) return {};
        const largest = await growTo(MOST_AT_REST.toGrow);
        await hold(largest, options);
        await timeCommands(largest, options);
        return {};
      } finally {
        options.note(`peak MiB: ${breakdown(peaks(), 0)}`);
      }
    });
  },
};
