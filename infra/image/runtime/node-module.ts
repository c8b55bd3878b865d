import module from 'node:module';

interface Hooks {
  resolve(specifier: string): { url: string; shortCircuit: true };
  load(url: string): { format: 'module'; source: string; shortCircuit: true };
}

/** What Node 24 adds to node:module. The project's types are those of Node 20, which has none of it. */
export const nodeModule = module as {
  enableCompileCache?: (directory: string) => unknown;
  getCompileCacheDir?: () => string | undefined;
  flushCompileCache?: () => void;
  registerHooks?: (hooks: Hooks) => unknown;
};
