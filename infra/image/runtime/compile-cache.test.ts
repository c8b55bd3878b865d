import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildSync } from 'esbuild';

let dir: string;
const at = (name: string) => join(dir, name);
const node = (...args: string[]) =>
  execFileSync(process.execPath, args, { encoding: 'utf8', env: {} });
const writeCode = (word: string) =>
  writeFileSync(at('f.cjs'), `// ${word}\n(function () { console.log('${word}'); })`);
const launch = () =>
  execFileSync('sh', ['-c', `"$0" "$1" 2>&1`, process.execPath, at('f.js')], {
    encoding: 'utf8',
    env: { NODE_DEBUG: 'switchyard' },
  });

beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'switchyard-cache-'));
  const entryPoints = {
    f: 'infra/image/runtime/launch.ts',
    fill: 'infra/image/runtime/fill-compile-cache.ts',
  };
  buildSync({ entryPoints, outdir: dir, bundle: true, platform: 'node', format: 'esm' });
  writeFileSync(at('package.json'), '{"type":"module"}');
  writeCode('old');
  node(at('fill.js'), dir);
});
afterEach(() => rmSync(dir, { recursive: true }));

test('a function starts from its cache', () => {
  expect(launch()).toMatch(/from the compile cache\nold\n$/);
});

test('the cache of other code of the same length is not used', () => {
  writeCode('new');
  expect(launch()).toMatch(/no usable compile cache\nnew\n$/);
});

test('a cache that this Node did not write, or none, only goes unused', () => {
  truncateSync(at('f.cache'), '// old\n'.length);
  appendFileSync(at('f.cache'), Buffer.alloc(200, 7));
  expect(launch()).toMatch(/no usable compile cache\nold\n$/);
  rmSync(at('f.cache'));
  expect(launch()).toMatch(/no usable compile cache\nold\n$/);
});
