import type { Lease } from '../../shared/kube/kinds.ts';
import { holdingPod } from './holds.ts';

it.each([
  ['configuration/leaf/worker-1', 'worker-1'],
  ['configuration/leaf-2/worker-1', undefined],
  ['maintenance/leaf/7', undefined],
  [undefined, undefined],
])('takes the holder %s for the Pod %s', (holderIdentity, pod) => {
  expect(holdingPod({ spec: { holderIdentity } } as Lease, 'leaf')).toBe(pod);
});
