import type { Pod } from '../../shared/kube/kinds.ts';
import { isRenewalDue, takeoverDelayMs, rankOf, replicasAmong } from './shards.ts';

const SWITCHES = Array.from({ length: 5000 }, (_, index) => `leaf-${index}`);
const REPLICAS = ['a', 'b', 'c', 'd', 'e'];

const ownerOf = (name: string, replicas: string[]) =>
  replicas.filter((replica) => rankOf(name, replica, replicas) === 0).join();

test('each switch has one replica, and each replica about as many', () => {
  const owners = SWITCHES.map((name) => ownerOf(name, REPLICAS));
  expect(new Set(owners)).toEqual(new Set(REPLICAS));
  for (const replica of REPLICAS)
    expect(Math.abs(owners.filter((owner) => owner === replica).length - 1000)).toBeLessThan(100);
});

test('only the switches of a replica that goes move, each to the next in line', () => {
  const rest = REPLICAS.slice(1);
  for (const name of SWITCHES.slice(0, 500)) {
    const rank = rankOf(name, ownerOf(name, rest), REPLICAS);
    expect(rank).toBe(ownerOf(name, REPLICAS) === 'a' ? 1 : 0);
  }
});

test('a replica counts itself always, and another only while it is Ready and not leaving', () => {
  const pod = (uid: string, status: string, deletionTimestamp?: string) =>
    ({
      metadata: { uid, deletionTimestamp },
      status: { conditions: [{ type: 'Ready', status }] },
    }) as Pod;
  const pods = [
    pod('own', 'False'),
    pod('ready', 'True'),
    pod('starting', 'False'),
    pod('leaving', 'True', 'now'),
  ];
  expect(replicasAmong(pods, 'own')).toEqual(['own', 'ready']);
});

test.each([
  [100, 3, 9],
  [100, 6, 6],
  [400, 10, 10],
  [1000, 10, 20],
  [5000, 10, 20],
  [5000, 15, 15],
  [5000, 20, 20],
])(
  '%i switches, probed every %i s, have their Leases renewed every %i s',
  (size, interval, expected) => {
    let seconds = interval;
    while (!isRenewalDue(seconds * 1000, interval * 1000, size)) seconds += interval;
    expect(seconds).toBe(expected);
    // The next in line waits out a renewal, and still has time for a probe before the Lease ends.
    expect(takeoverDelayMs(1)).toBeGreaterThan(seconds * 1000);
    expect(takeoverDelayMs(1) + 8000).toBeLessThan(40_000);
  },
);

test('a takeover waits longer while renewals are seen late, by at most 12 s', () => {
  expect([0, 3000, 60_000].map((lagMs) => takeoverDelayMs(1, lagMs))).toEqual([
    24_000, 30_000, 36_000,
  ]);
});
