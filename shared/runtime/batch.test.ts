import { setImmediate as turn } from 'node:timers/promises';
import { batched } from './batch.ts';

it('shares one later read among those who ask during a read, even a failed one', async () => {
  let reads = 0;
  let fail!: (error: Error) => void;
  const read = batched(() =>
    ++reads === 1 ? new Promise<number>((_, reject) => (fail = reject)) : Promise.resolve(reads),
  );
  const first = read();
  await turn();
  const later = Promise.all([read(), read(), read()]);
  fail(new Error('refused'));
  await expect(first).rejects.toThrow('refused');
  expect(await later).toEqual([2, 2, 2]);
  expect(await read()).toBe(3);
});
