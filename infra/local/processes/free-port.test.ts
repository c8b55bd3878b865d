import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { freePort, retryOnPortClash } from './free-port.ts';

async function listen(port: number) {
  const server = createServer().listen(port, '127.0.0.1');
  await once(server, 'listening');
  return { port, close: () => new Promise((resolve) => server.close(resolve)) };
}

test('ports differ, and lie outside the ephemeral range', async () => {
  const setting = '/proc/sys/net/ipv4/ip_local_port_range';
  const range = existsSync(setting) ? readFileSync(setting, 'utf8') : '49152 65535';
  const [first, last] = range.trim().split(/\s+/).map(Number);

  const ports = [];
  while (ports.length < 600) ports.push(await freePort());

  expect(new Set(ports).size).toBe(ports.length);
  expect(ports.filter((port) => port >= first! && port <= last!)).toEqual([]);
});

test('the preferred port is given only while it is free', async () => {
  const taken = await listen(await freePort());
  expect(await freePort(taken.port)).not.toBe(taken.port);
  await taken.close();
  expect(await freePort(taken.port)).toBe(taken.port);
});

test('a start that loses its port runs again, and another failure does not', async () => {
  const taken = await listen(await freePort());
  const offers = [taken.port];
  const second = await retryOnPortClash(async () => listen(offers.pop() ?? (await freePort())));
  await Promise.all([taken.close(), second.close()]);
  expect(second.port).not.toBe(taken.port);

  let runs = 0;
  const failing = () => Promise.reject(new Error(`bad flag in run ${++runs}`));
  await expect(retryOnPortClash(failing)).rejects.toThrow('bad flag in run 1');
});
