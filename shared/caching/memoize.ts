/**
 * Remembers the result for each first argument, for as long as that object is in use and the other
 * arguments are the same ones. Nothing that is passed to it may be changed afterwards.
 */
export function memoized<Key extends object, Rest extends unknown[], Result>(
  compute: (key: Key, ...rest: Rest) => Result,
): (key: Key, ...rest: Rest) => Result {
  const known = new WeakMap<Key, { rest: Rest; result: Result }>();
  return (key, ...rest) => {
    const last = known.get(key);
    if (last?.rest.length === rest.length && last.rest.every((each, at) => each === rest[at]))
      return last.result;
    const result = compute(key, ...rest);
    known.set(key, { rest, result });
    return result;
  };
}

/** Remembers the result for the last text alone. */
export function latest<Result>(compute: (text: string) => Result): (text: string) => Result {
  let last: { text: string; result: Result } | undefined;
  return (text) => {
    if (last?.text !== text) last = { text, result: compute(text) };
    return last.result;
  };
}
