import { oldestFirst } from './follow.ts';

it("merges facts by time, without reordering one object's", () => {
  const fact = (id: string, second: number) => ({
    id,
    partitionkey: id[0],
    time: new Date(second * 1000).toISOString(),
  });
  const merged = oldestFirst([
    [fact('a1', 5), fact('a2', 2)],
    [fact('b1', 1), fact('b2', 3), fact('b3', 9)],
  ]);
  expect(merged.map(({ id }) => id)).toEqual(['b1', 'b2', 'a1', 'a2', 'b3']);
});
