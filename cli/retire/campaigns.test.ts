import type { Upgrade } from '../../shared/resources/upgrade.ts';
import { blockOf } from './campaigns.ts';

const upgrade = (status: object) =>
  ({
    metadata: { namespace: 'edge', name: 'spring-1' },
    spec: { deviceRef: { name: 'berlin-01' }, campaign: { name: 'spring' } },
    status,
  }) as Upgrade;

test.each([
  [{ phase: 'RebootTimeout' }, /reboot of edge\/berlin-01.*spec\.recoveries of rollout spring/],
  [{ phase: 'Prepared' }, /edge\/berlin-01 is prepared.*preparationInvalidation/],
])('%j stops a retirement', (status, message) => {
  expect(blockOf(upgrade(status))).toEqual([expect.stringMatching(message)]);
});

test.each([
  { phase: 'AwaitingReachability' },
  { phase: 'RebootTimeout', resolution: 'Settled' },
  { phase: 'PreparedInvalidated' },
  { phase: 'Failed' },
])('%j is waited for', (status) => {
  expect(blockOf(upgrade(status))).toEqual([]);
});
