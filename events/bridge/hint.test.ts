import { nodes } from '../../shared/kube/kinds.ts';
import type { Change } from '../catalog/hints.ts';
import { hintEvent } from './envelope.ts';
import { coalesce } from './hint.ts';

const hint = (change: Change, resourceVersion: string, facets: string[], uid = 'u') => ({
  subject: { resource: nodes, name: 'a', uid, resourceVersion, extensions: {} },
  change,
  facets,
  at: 0,
});

test.each<[Change, Change, Change]>([
  ['created', 'updated', 'created'],
  ['created', 'due', 'created'],
  ['updated', 'updated', 'updated'],
  ['updated', 'due', 'updated'],
  ['due', 'updated', 'updated'],
  ['due', 'due', 'due'],
])('%s then %s is one %s hint, for both facets and the newer version', (older, newer, merged) => {
  expect(coalesce(hint(older, '1', ['a']), hint(newer, '2', ['b']))).toEqual(
    hint(merged, '2', ['a', 'b']),
  );
});

test('a reminder that adds no facet leaves the id alone', () => {
  const merged = coalesce(hint('updated', '1', ['a', 'b']), hint('due', '2', ['a']));
  expect(hintEvent(merged).id).toBe('u-1-updated');
});

test('a successor of the same name inherits nothing', () => {
  const successor = hint('created', '2', ['b'], 'other');
  expect(coalesce(hint('updated', '1', ['a']), successor)).toEqual(successor);
});

test('each time that one version is due has its own id', () => {
  const due = hint('due', '1', ['a']);
  const ids = [due, { ...due, count: 1 }, { ...due, at: 1 }].map((each) => hintEvent(each).id);
  expect(new Set(ids).size).toBe(3);
});
