import { setTimeout as sleep } from 'node:timers/promises';
import { withLab } from '../support/lab.ts';
import { auditFlags, isSwitchyards, writesSince, type AuditedWrite } from './audit.ts';
import { breakdown, repeat, secondsOf, type Benchmark, type BenchOptions } from './benchmark.ts';
import { assertUnguarded, enroll, FLEET_SIZE, KEEP_WARM } from './fleet.ts';
import { startCpuClock } from './processes.ts';
import { prepareReplay } from './replay.ts';

/** Writes that follow the last Ready count too. */
const AFTERMATH_MS = 5000;
const LAB = { enroll: false, apiServerFlags: auditFlags, ...KEEP_WARM };

function enrollFleet(note: BenchOptions['note']) {
  return withLab({ ...LAB, fleet: FLEET_SIZE }, async (bench) => {
    const since = new Date();
    const cpu = startCpuClock();
    const seconds = await secondsOf(() => enroll(bench));
    const { ours, lab } = cpu();
    await assertUnguarded(bench);
    note(`enrolled in ${seconds.toFixed(1)} s; CPU seconds: ${breakdown({ ...ours, ...lab })}`);
    await sleep(AFTERMATH_MS);
    return { seconds, writes: await writesSince(bench.lab.dir, since) };
  });
}

function replay(writes: AuditedWrite[], note: BenchOptions['note']) {
  return withLab({ ...LAB, fleet: 0 }, async (bench) => {
    await bench.lab.runner.stop();
    const { count, run } = await prepareReplay(bench, writes);
    const cpu = startCpuClock();
    const seconds = await secondsOf(run);
    note(`replayed ${count} in ${seconds.toFixed(1)} s; CPU seconds: ${breakdown(cpu().lab)}`);
    return seconds;
  });
}

function perSwitch(writes: AuditedWrite[]) {
  const counts: Record<string, number> = {};
  for (const { verb, objectRef, responseStatus } of writes) {
    const target = [objectRef.resource, objectRef.subresource].filter(Boolean).join('/');
    const kind = `${verb} ${target}${responseStatus.code < 300 ? '' : ' (refused)'}`;
    counts[kind] = (counts[kind] ?? 0) + 1 / FLEET_SIZE;
  }
  return breakdown(counts, 2);
}

export const enrollment: Benchmark = {
  keys: ['enrollRatio', 'writesPerEnrollment'],
  run: ({ keys, runs = 3, note }) =>
    repeat(runs, async () => {
      const { seconds, writes } = await enrollFleet(note);
      const ours = writes.filter(isSwitchyards);
      if (ours.length < FLEET_SIZE) throw new Error("The audit log lacks Switchyard's writes.");
      note(`writes for each switch: ${perSwitch(ours)}`);
      const creations = writes.filter(
        ({ verb, objectRef }) => verb === 'create' && objectRef.resource === 'ciscodevices',
      );
      return {
        writesPerEnrollment: ours.length / FLEET_SIZE,
        ...(keys.has('enrollRatio') && {
          enrollRatio: seconds / (await replay([...creations, ...ours], note)),
        }),
      };
    }),
};
