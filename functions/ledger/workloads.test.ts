import { nodes } from '../../shared/kube/kinds.ts';
import { World } from '../../test/support/campaign-world.ts';

it('grants no reboot to a Node with a Pod, and meanwhile holds neither slot nor taint', () => {
  const world = new World(['berlin-1']);
  world.occupants.set('berlin-1', ['apps/web-1']);
  world.start('spring', ['berlin-1']).stage();
  expect(world.target('spring', 'berlin-1')).toMatchObject({
    phase: 'Blocked',
    reason: 'WorkloadsRunning',
    message: expect.stringContaining('apps/web-1'),
  });
  expect([...world.reservations(), ...(world.get(nodes, 'berlin-1').spec?.taints ?? [])]).toEqual(
    [],
  );

  world.occupants.clear();
  expect(world.settle().holders('unavailability')).toEqual(['berlin-1']);
});

it('revokes the grant for a Pod that was bound as the taint went on', () => {
  const world = new World(['berlin-1']).start('spring', ['berlin-1']).stage();
  expect(world.holders('unavailability')).toEqual(['berlin-1']);
  world.occupants.set('berlin-1', ['apps/web-1']);
  expect(world.settle().holders('unavailability')).toEqual([]);
});
