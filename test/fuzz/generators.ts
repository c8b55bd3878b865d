import fc from 'fast-check';

const PROTOTYPE_KEYS = ['__proto__', 'constructor', 'prototype', 'toString', 'valueOf', 'length'];
const SIGNS = Array.from(' \t\r\n\0"\'`\\/%&*!|<>?#@$:;,.=+-_()[]{}09aZ');
const ODD = [
  ...['\ufeff', '\u00a0', '\u202e', '\u2028', '\ud800', '\u0301', '\x1b[31m', 'İ', '東', '😀'],
  ...['%00', '%zz', '../', '-1', '1e999', '99999999999999999999', 'null', '\r\n', '\n---\n'],
];

export const bytes = fc.uint8Array({ maxLength: 64 }).map((array) => Buffer.from(array));

const piece = fc.oneof(
  { weight: 4, arbitrary: fc.constantFrom(...SIGNS) },
  { weight: 2, arbitrary: fc.constantFrom(...ODD, ...PROTOTYPE_KEYS) },
  { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 3 }) },
);

export const noise = fc.oneof(
  fc.array(piece).map((pieces) => pieces.join('')),
  bytes.map((buffer) => buffer.toString('latin1')),
);

/** Spread evenly over a text, where fast-check's own numbers would favour its ends. */
const place = fc.noBias(fc.nat(2 ** 20));

/** The samples with up to three edits each: a cut, an insertion, a long run or a repeat. */
export function mutated(...samples: string[]) {
  const edit = fc.record({
    at: place,
    cut: fc.constantFrom(0, 0, 1, 1, 2, 8),
    insert: fc.option(piece, { nil: undefined }),
    times: fc.noBias(fc.constantFrom(0, 1, 1, 1, 1, 1, 2, 300)),
  });
  const edited = fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 3 }))
    .map(([sample, edits]) =>
      edits.reduce((text, { at, cut, insert, times }) => {
        const start = at % (text.length + 1);
        const added = (insert ?? text.slice(start, start + 8)).repeat(times);
        return text.slice(0, start) + added + text.slice(start + cut);
      }, sample),
    );
  return fc.oneof({ weight: 9, arbitrary: edited }, { weight: 1, arbitrary: noise });
}

/** The samples with up to three bytes changed, and now and then cut short. */
export function mutatedBytes(...samples: Buffer[]) {
  const changes = fc.array(fc.tuple(place, fc.nat(255)), { maxLength: 3 });
  const length = fc.option(place, { freq: 2, nil: undefined });
  return fc.tuple(fc.constantFrom(...samples), changes, length).map(([sample, edits, end]) => {
    const copy = Buffer.from(sample);
    for (const [at, byte] of edits) copy[at % copy.length] = byte;
    return end === undefined ? copy : copy.subarray(0, end % (2 * copy.length));
  });
}

export const nestedLists = (depth: number) => '['.repeat(depth) + ']'.repeat(depth);
export const nestedMaps = (depth: number) => `${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`;
export const repeated = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => line(index)).join('');

/** Enough to overflow the stack of whatever recurses, and small enough for any body. */
export const DEEP = nestedLists(20_000);

/** As JSON text, since `JSON.stringify` could not write some of them. */
const strayValue = fc.oneof(
  fc.constantFrom('null', 'true', '0', '-1', '1.5', '1e999', '""', '[]', '{}', '[null]', '[{}]'),
  fc.constantFrom(...PROTOTYPE_KEYS.flatMap((key) => [`"${key}"`, `{"${key}":{"polluted":1}}`])),
  noise.map((text) => JSON.stringify(text)),
  fc.constantFrom(DEEP, nestedMaps(3000), JSON.stringify('a'.repeat(3000)), '"a"', '1', '"1"'),
);

/** JSON text of the samples, with up to two values replaced, dropped or added under an odd key. */
export function mutatedJson(...samples: unknown[]) {
  const edit = fc.record({
    at: place,
    value: strayValue,
    action: fc.constantFrom('replace', 'replace', 'replace', 'drop', 'add'),
    key: fc.constantFrom(...PROTOTYPE_KEYS, '', 'a'),
  });
  const countOf = (node: unknown): number =>
    typeof node === 'object' && node
      ? Object.values(node).reduce((sum: number, item) => sum + countOf(item), 1)
      : 1;
  const edited = fc
    .tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 2 }))
    .map(([sample, edits]) => {
      const [count, visited] = [countOf(sample), { count: 0 }];
      const write = (node: unknown): string | undefined => {
        const index = visited.count++;
        const { action, value, key } = edits.find(({ at }) => at % count === index) ?? {};
        if (action === 'drop') return undefined;
        if (action === 'replace') return value;
        if (Array.isArray(node)) return `[${[...node.map(write), value].filter(Boolean).join()}]`;
        if (typeof node !== 'object' || !node) return JSON.stringify(node);
        const members = [...Object.entries(node).map(([k, v]) => [k, write(v)]), [key, value]];
        const kept = members.filter(([, text]) => text);
        return `{${kept.map(([name, text = '']) => `${JSON.stringify(name)}:${text}`).join()}}`;
      };
      return write(sample) ?? '';
    });
  const damaged = mutated(...samples.map((sample) => JSON.stringify(sample)));
  return fc.oneof({ weight: 4, arbitrary: edited }, { weight: 1, arbitrary: damaged });
}
