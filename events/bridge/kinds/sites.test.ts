import { after, newCluster } from '../../../test/support/site-states.ts';
import { clusterKind } from './sites.ts';

it('hints at a backdated renewal, and not at a heartbeat', () => {
  const facetsOf = (renewed: number, reported: number) =>
    clusterKind.facets(
      newCluster(
        'a',
        { pullMode: true },
        {
          lastReconciledTokenRequestAt: after(renewed).toISOString(),
          agentLastReportTime: after(reported).toISOString(),
        },
      ),
    );
  expect(facetsOf(-3600, 0)).not.toEqual(facetsOf(0, 0));
  expect(facetsOf(0, 15)).toEqual(facetsOf(0, 0));
});
