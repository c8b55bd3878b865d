import { Command, Option } from 'commander';
import { availableParallelism, cpus } from 'node:os';
import { getBorderCharacters, table } from 'table';
import { MAX_FLEET_SIZE } from '../../infra/local/lab/fleet.ts';
import { wholeNumber } from '../support/flags.ts';
import { median, TARGETS, type Benchmark, type Key, type Samples } from './benchmark.ts';
import { cabling } from './cabling.ts';
import { coldStart } from './cold-start.ts';
import { heartbeats } from './heartbeats.ts';
import { largeFleet } from './large-fleet.ts';
import { logins } from './logins.ts';
import { makespan, realMakespan } from './makespan.ts';
import { requests } from './requests.ts';
import { sharedFleet } from './shared-fleet.ts';
import { transfer } from './transfer.ts';

const BENCHMARKS: Benchmark[] = [
  coldStart,
  transfer,
  cabling,
  makespan,
  realMakespan,
  requests,
  logins,
  heartbeats,
  sharedFleet,
  largeFleet,
];

const {
  json,
  only,
  skip = [],
  runs,
  fleet,
  tiny,
} = new Command('npm run bench --')
  .description('Measures each figure beside its baseline. See docs/performance.md.')
  .option('--json', 'end with the medians, as one line of JSON')
  .addOption(new Option('--only <key...>', 'measure these alone').choices(Object.keys(TARGETS)))
  .addOption(new Option('--skip <key...>', 'leave these out').choices(Object.keys(TARGETS)))
  .option(
    '--fleet <size>',
    'the most that the large fleet grows to (default: 5000)',
    wholeNumber(4, MAX_FLEET_SIZE),
  )
  .option('--tiny', 'only see that the benchmarks work: the figures mean nothing')
  .option('--runs <count>', "replace each benchmark's number of runs", wholeNumber(1, 99))
  .parse()
  .opts<{ json?: true; only?: Key[]; skip?: Key[]; runs?: number; fleet?: number; tiny?: true }>();

const keys = new Set(
  (only ?? (Object.keys(TARGETS) as Key[])).filter((key) => !skip.includes(key)),
);
const note = (message: string): void => console.error(`  ${message}`);
const rounded = (value: number): number => Number(value.toFixed(value < 100 ? 2 : 0));

console.error(`${availableParallelism()} × ${cpus()[0]?.model ?? 'CPU'}, Node ${process.version}`);
const samples: Samples = {};
function keep(figures: Partial<Record<Key, number | number[]>>) {
  for (const key of keys) {
    const values = [figures[key] ?? []].flat();
    if (values.length === 0) continue;
    (samples[key] ??= []).push(...values);
    note(`${key} = ${values.map(rounded).join(', ')}`);
  }
}

for (const benchmark of BENCHMARKS) {
  const asked = benchmark.keys.filter((key) => keys.has(key));
  if (asked.length === 0) continue;
  console.error(asked.join(', '));
  try {
    keep(await benchmark.run({ keys, runs, tiny, largeFleet: fleet, keep, note }));
  } catch (error) {
    console.error(error);
    process.exitCode = 1;
  }
}

const rows = [...keys].map((key) => {
  const values = samples[key] ?? [];
  const target = TARGETS[key];
  const middle = median(values);
  const bound = 'atMost' in target ? `≤ ${target.atMost}` : `≥ ${target.atLeast}`;
  if (values.length === 0) return [key, NaN, '', 0, bound, 'FAILED'];
  const isMet = 'atMost' in target ? middle <= target.atMost : middle >= target.atLeast;
  return [
    key,
    rounded(middle),
    `${rounded(Math.min(...values))} to ${rounded(Math.max(...values))}`,
    values.length,
    bound,
    isMet ? 'met' : 'MISSED',
  ];
});
console.log(
  table([['FIGURE', 'MEDIAN', 'SPREAD', 'RUNS', 'TARGET', ''], ...rows], {
    border: getBorderCharacters('void'),
    columnDefault: { paddingLeft: 0, paddingRight: 2 },
    drawHorizontalLine: () => false,
  }).trimEnd(),
);
if (json) console.log(JSON.stringify(Object.fromEntries(rows.map((row) => row.slice(0, 2)))));
