import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  DirectoryLockedError,
  lockDirectory,
  type DirectoryLock,
} from '../processes/directory-lock.ts';
import { condaForge } from './conda-forge.ts';
import {
  FILE_NAMES,
  KUBERNETES_MINOR,
  OLDEST_ETCD,
  PROGRAMS,
  type Installation,
  type Program,
  type Programs,
} from './programs.ts';
import { releases } from './releases.ts';
import { findOnMachine } from './search-path.ts';

export type { Programs };

export interface FindOptions {
  /** Called only when something has to be installed. */
  readonly onProgress?: (message: string) => void;
  readonly env?: NodeJS.ProcessEnv;
}

const SOURCES = [condaForge, releases];
const LOCK_POLL_MS = 250;

/** Takes each program from this machine, or else from the cache, which it fills if need be. */
export async function findPrograms(options: FindOptions = {}): Promise<Programs> {
  const { env = process.env, onProgress = () => undefined } = options;
  const platform = `${process.platform}-${process.arch}`;
  const dir = join(cacheRoot(env), `kubernetes-${KUBERNETES_MINOR}-${platform}`);
  const onMachine = await Promise.all(PROGRAMS.map((program) => findOnMachine(program, env)));
  const locate = (program: Program): string | undefined =>
    onMachine[PROGRAMS.indexOf(program)] ??
    SOURCES.map((source) => source.cached(dir, program)).find(Boolean);
  const missing = (): Program[] => PROGRAMS.filter((program) => !locate(program));

  if (missing().length > 0) await install({ dir, env, onProgress }, missing);
  const paths = Object.fromEntries(PROGRAMS.map((program) => [program, locate(program)]));
  return paths as Record<Program, string>;
}

export function cacheRoot({
  SWITCHYARD_CACHE_DIR,
  XDG_CACHE_HOME,
  HOME,
}: NodeJS.ProcessEnv): string {
  if (SWITCHYARD_CACHE_DIR) return resolve(SWITCHYARD_CACHE_DIR);
  if (XDG_CACHE_HOME) return resolve(XDG_CACHE_HOME, 'switchyard');
  return resolve(HOME ?? homedir(), '.cache', 'switchyard');
}

async function install(installation: Installation, missing: () => Program[]): Promise<void> {
  const lock = await waitForCache(installation);
  try {
    const reasons: string[] = [];
    for (const source of SOURCES) {
      if (missing().length === 0) return;
      await source.install(installation, missing()).catch((error: unknown) => {
        reasons.push(`- ${source.name}: ${(error as Error).message}`);
      });
    }
    if (missing().length > 0) throw new Error(whatToInstall(missing(), reasons));
  } finally {
    await lock.release();
  }
}

async function waitForCache({ dir, onProgress }: Installation): Promise<DirectoryLock> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await lockDirectory(dir, 'install');
    } catch (error) {
      if (!(error instanceof DirectoryLockedError)) {
        const fix = 'Set SWITCHYARD_CACHE_DIR to a folder that you can write to.';
        throw new Error(`Cannot install into ${dir}: ${String(error)}. ${fix}`, { cause: error });
      }
      if (attempt === 1) onProgress(`Waiting for process ${error.holderPid} to finish installing`);
      await sleep(LOCK_POLL_MS);
    }
  }
}

function whatToInstall(missing: Program[], reasons: string[]): string {
  return [
    `The lab needs ${missing.map((program) => FILE_NAMES[program]).join(', ')}, and no source could serve:`,
    ...reasons,
    `Install micromamba and run this again, or put the programs on PATH or in KUBEBUILDER_ASSETS ` +
      `(Kubernetes ${KUBERNETES_MINOR} or newer, etcd ${OLDEST_ETCD} or newer).`,
  ].join('\n');
}
