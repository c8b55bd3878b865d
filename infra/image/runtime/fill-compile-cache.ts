// Run by the image's own Node, with the folder that is or will be IMAGE_ROOT as its argument.
import { chmodSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { COMPILE_CACHE, FUNCTION_BUNDLES, IMAGE_ROOT } from '../layout.ts';
import { nodeModule } from './node-module.ts';

const { enableCompileCache, getCompileCacheDir, flushCompileCache, registerHooks } = nodeModule;
if (!enableCompileCache || !getCompileCacheDir || !flushCompileCache || !registerHooks) {
  console.error(`Node ${process.version} has no compile cache`);
  process.exit(1);
}

const root = process.argv[2] ?? IMAGE_ROOT;
const imageUrl = `file://${IMAGE_ROOT}/`;
const NEVER_LINKED = 'A bundle is compiled here, and must not run.';

// An entry is keyed by its module's URL, so each bundle is loaded under the one that it will have.
registerHooks({
  resolve(specifier) {
    if (!specifier.startsWith(imageUrl)) throw new Error(NEVER_LINKED);
    return { url: specifier, shortCircuit: true };
  },
  load: (url) => ({
    format: 'module',
    source: readFileSync(join(root, url.slice(imageUrl.length)), 'utf8'),
    shortCircuit: true,
  }),
});

const scratch = join(root, `${COMPILE_CACHE}.new`);
enableCompileCache(scratch);
for (const name of readdirSync(join(root, FUNCTION_BUNDLES)).sort()) {
  await import(`${imageUrl}${FUNCTION_BUNDLES}/${name}`).catch((error: unknown) => {
    if ((error as Error).message !== NEVER_LINKED) throw error;
  });
}
flushCompileCache();
const cache = join(root, COMPILE_CACHE);
renameSync(getCompileCacheDir() ?? '', cache);
// Node lets only their writer read them, and the image runs as another user.
for (const name of readdirSync(cache)) chmodSync(join(cache, name), 0o644);
rmSync(scratch, { recursive: true });
