import { setTimeout as sleep } from 'node:timers/promises';
import { LABEL } from '../../shared/resources/names.ts';
import { withLab } from '../support/lab.ts';
import { auditAllFlags, requestsSince, type AuditedRequest } from './audit.ts';
import { breakdown, repeat, secondsOf, sum } from './benchmark.ts';
import type { Benchmark, BenchOptions } from './benchmark.ts';
import { assertRebootedOnce, canary, enroll, planCampaign } from './fleet.ts';
import { startCpuClock } from './processes.ts';

const SWITCHES = 40;
const REST_MS = 15_000;
const budgets = {
  maxConcurrentTransfers: 8,
  maxUnavailable: 8,
  domains: [{ topologyKey: LABEL.site, maxUnavailable: 2 }],
};

/** Workers share an account, so the program is told by its user agent. */
function senderOf({ user, userAgent }: AuditedRequest) {
  return `${user.username.split(':').at(-1)} (${userAgent.split('/')[0]})`;
}

function kindOf({ verb, objectRef, responseStatus }: AuditedRequest) {
  const target = [objectRef?.resource, objectRef?.subresource].filter(Boolean).join('/');
  return `${verb} ${target || 'other'}${responseStatus.code === 409 ? ' (conflict)' : ''}`;
}

function noteBreakdown(requests: AuditedRequest[], switches: number, note: BenchOptions['note']) {
  const bySender: Record<string, Record<string, number>> = {};
  for (const request of requests) {
    const counts = (bySender[senderOf(request)] ??= {});
    counts[kindOf(request)] = (counts[kindOf(request)] ?? 0) + 1 / switches;
  }
  for (const [sender, counts] of Object.entries(bySender).sort(([, a], [, b]) => sum(b) - sum(a)))
    note(`${sum(counts).toFixed(1)} from ${sender}: ${breakdown(counts)}`);
}

/** Heartbeats, renewed watches and the like, which go on with or without a campaign. */
async function requestsPerSecondAtRest(dir: string) {
  const since = new Date();
  const seconds = await secondsOf(() => sleep(REST_MS));
  return (await requestsSince(dir, since)).length / seconds;
}

/** Every request of every client, from the approval until the campaign has succeeded. */
export function requestsPerUpgrade(switches: number, note: BenchOptions['note']) {
  const timings = { poweredBootMs: 0 };
  const options = { fleet: switches, enroll: false, timings, apiServerFlags: auditAllFlags };
  return withLab(options, async (bench) => {
    await enroll(bench);
    const run = await planCampaign(bench, 'requests', { ...canary(bench.names[0]!), budgets });
    const atRest = await requestsPerSecondAtRest(bench.lab.dir);
    const since = new Date();
    const cpu = startCpuClock();
    const seconds = await secondsOf(run);
    const requests = await requestsSince(bench.lab.dir, since);
    const { ours, lab } = cpu();
    await assertRebootedOnce(bench);
    if (requests.length < switches) throw new Error('The audit log lacks the campaign.');
    noteBreakdown(requests, switches, note);
    note(`${seconds.toFixed(0)} s; CPU seconds: ${breakdown({ ...ours, ...lab })}`);
    const standing = ((atRest * seconds) / switches).toFixed(0);
    note(`${standing} for each switch are what the lab makes at rest in as long a time`);
    return requests.length / switches;
  });
}

export const requests: Benchmark = {
  keys: ['requestsPerUpgrade'],
  run: ({ runs = 1, note, tiny }) =>
    repeat(runs, async () => ({
      requestsPerUpgrade: await requestsPerUpgrade(tiny ? 3 : SWITCHES, note),
    })),
};
