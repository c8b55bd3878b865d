import { Activator } from './activator.ts';

function activatorWith(concurrency: number) {
  const activator = new Activator(60_000, () => undefined);
  activator.retarget({ revision: 'new', concurrency });
  const ports: number[] = [];
  return { activator, ports, request: () => activator.admit((port) => ports.push(port)) };
}

test('a request is held until a Pod of the current revision is ready', () => {
  const { activator, ports, request } = activatorWith(0);
  activator.add('a', { revision: 'old', port: 1 });
  request();
  expect([ports, activator.wanted]).toEqual([[], true]);
  activator.add('b', { revision: 'new', port: 2 });
  expect(ports).toEqual([2]);
});

test('ten times the concurrency may queue, and the next request gets 503', () => {
  const { activator, ports, request } = activatorWith(2);
  activator.add('a', { revision: 'new', port: 1 });
  const [finishFirst] = Array.from({ length: 22 }, request);
  expect(ports).toHaveLength(2);
  expect(request).toThrow(expect.objectContaining({ status: 503 }));
  finishFirst!();
  expect(ports).toHaveLength(3);
});

test('a draining Pod gets nothing new, and is drained when its last request ends', async () => {
  const { activator, ports, request } = activatorWith(0);
  activator.add('a', { revision: 'new', port: 1 });
  const finish = request();
  const drained = activator.drain('a').then(() => 'drained');
  request();
  expect(ports).toEqual([1]);
  const later = new Promise((resolve) => setImmediate(resolve, 'open'));
  expect(await Promise.race([drained, later])).toBe('open');
  finish();
  expect(await drained).toBe('drained');
});
