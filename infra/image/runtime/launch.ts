// The entry point of every function, under that function's name.
import { createRequire } from 'node:module';
import { debuglog } from 'node:util';
import { loadCode } from './compile-cache.ts';

const { url, filename, dirname } = import.meta;
const { script, isCached } = loadCode(filename.replace(/\.js$/, ''));
debuglog('switchyard')(isCached ? 'starting from the compile cache' : 'no usable compile cache');

const run = script.runInThisContext() as (...globals: unknown[]) => void;
run(createRequire(url), dirname, url);
