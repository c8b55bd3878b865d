// Every process in the image imports this first.
import { mkdtempSync, rmdirSync, symlinkSync } from 'node:fs';
import { COMPILE_CACHE, IMAGE_ROOT } from '../layout.ts';
import { nodeModule } from './node-module.ts';

/** Writable in every container, even one whose filesystem is read-only. */
const SCRATCH = '/dev/shm/compile-cache-';

// Node looks in a subfolder named after the user and the processor, which the entries do not depend
// on and a build cannot know. So that subfolder becomes a link to the filled one.
try {
  nodeModule.enableCompileCache?.(mkdtempSync(SCRATCH));
  const own = nodeModule.getCompileCacheDir?.();
  if (own) {
    rmdirSync(own);
    symlinkSync(`${IMAGE_ROOT}/${COMPILE_CACHE}`, own);
  }
} catch {
  // The process only starts more slowly.
}
