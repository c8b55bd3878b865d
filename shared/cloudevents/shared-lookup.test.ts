import { sharedLookup } from './shared-lookup.ts';

it('asks once for a name that is being resolved, and again after its answer', () => {
  const asked = [];
  const answers = [];
  const lookup = sharedLookup((name, _, answer) => asked.push({ name, answer }));
  const resolve = (name: string) => lookup(name, {}, (_, address) => answers.push(address));

  for (const name of ['slow', 'slow', 'quick']) resolve(name);
  expect(asked.map(({ name }) => name)).toEqual(['slow', 'quick']);
  asked[0].answer(null, '127.0.0.1', 4);
  expect(answers).toEqual(['127.0.0.1', '127.0.0.1']);
  resolve('slow');
  expect(asked).toHaveLength(3);
});
