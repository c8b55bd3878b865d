// Run by the Node that will run the functions, with their folder as its argument.
import { existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { CACHE_SUFFIX, CODE_SUFFIX, loadCode, stampOf } from './compile-cache.ts';

const [folder = '.'] = process.argv.slice(2);

// The heap has its size by now, and a flag that stayed set would be part of each cache's identity.
setFlagsFromString('--initial-old-space-size=0');

/** The name is stored. A slice of a longer string would take all of that with it. */
function fill(stem: string, filename: string): void {
  const code = readFileSync(stem + CODE_SUFFIX, 'utf8');
  // Every function is compiled, and not just the outermost. The flag is part of a cache's identity.
  setFlagsFromString('--no-lazy');
  const script = new Script(code, { filename });
  setFlagsFromString('--lazy');
  const partial = `${stem}.${process.pid}`;
  writeFileSync(partial, Buffer.concat([stampOf(code), script.createCachedData()]));
  renameSync(partial, stem + CACHE_SUFFIX);
}

for (const name of readdirSync(folder).sort()) {
  const stem = join(folder, name.slice(0, -CODE_SUFFIX.length));
  if (!name.endsWith(CODE_SUFFIX)) continue;
  if (!existsSync(stem + CACHE_SUFFIX) || !loadCode(stem).isCached) fill(stem, name);
}
