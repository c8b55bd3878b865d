import { setTimeout as sleep } from 'node:timers/promises';
import { withLab } from '../support/lab.ts';
import { repeat, type Benchmark } from './benchmark.ts';
import { cabledLab, DEFAULTS, enrollAndCheck, sitesFor } from './fleet.ts';

export const logins: Benchmark = {
  keys: ['loginsPerSwitchHour'],
  run: ({ tiny, runs = 1, note }) =>
    withLab(cabledLab(sitesFor(tiny ? 4 : 100)), async (bench) => {
      // Each switch logs in once in this time, and one in six is read in full.
      const seconds = tiny ? 20 : DEFAULTS.networkReadSeconds / 6;
      const total = async () =>
        Object.values(await bench.switches()).reduce((sum, each) => sum + each.logins, 0);
      await enrollAndCheck(bench);
      return repeat(runs, async () => {
        const before = await total();
        await sleep(seconds * 1000);
        const count = (await total()) - before;
        note(`${count} logins at ${bench.names.length} switches in ${seconds} s`);
        return { loginsPerSwitchHour: (count / bench.names.length) * (3600 / seconds) };
      });
    }),
};
