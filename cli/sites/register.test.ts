import { newCluster } from '../../test/support/site-states.ts';
import { clusterWrites, renewersOf } from './register.ts';

const site = { namespace: 'sites', cluster: 'oslo' };

it.each([
  [{}, { role: 'campus' }],
  [{ labels: {} }, undefined],
  [{ labels: { a: 'b' } }, { a: 'b' }],
  [
    { labels: { a: 'b' }, pullmode: true },
    { role: 'campus', a: 'b' },
  ],
] as const)('registering again with %j leaves the labels %j', (flags, labels) => {
  const [write] = clusterWrites(
    newCluster('oslo'),
    { ...site, ...flags },
    { kubeconfigKeyName: 'k' },
  );
  expect(write!.object.metadata.labels).toEqual(labels);
});

it.each([
  [undefined, ['system']],
  ['system', ['system']],
  ['projectsveltos', ['system', 'projectsveltos']],
])('--sveltos-namespace %s binds renewers in %j', (sveltosNamespace, expected) => {
  const renewers = renewersOf({ namespace: 'system', name: 'r' }, { ...site, sveltosNamespace });
  expect(renewers.map(({ namespace }) => namespace)).toEqual(expected);
});
