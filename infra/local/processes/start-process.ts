import { spawn } from 'node:child_process';
import { closeSync, fstatSync, mkdirSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { readLogTail } from './log-tail.ts';
import { guardGroup, releaseGroup } from './watchdog.ts';

export interface ProcessSpec {
  readonly name: string;
  readonly command: string;
  readonly args: readonly string[];
  /** The whole environment. Defaults to our own. */
  readonly env?: NodeJS.ProcessEnv;
  readonly cwd?: string;
  /** Standard output and standard error are appended here. */
  readonly logFile: string;
}

export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

export interface Child {
  readonly pid: number;
  readonly exited: Promise<Exit>;
  /** SIGTERM, then SIGKILL once the grace has passed. */
  stop(graceMs?: number): Promise<void>;
  kill(): Promise<void>;
  /** An error that says what went wrong, and quotes the end of this run's log. */
  failure(what: string): Error;
}

const DEFAULT_GRACE_MS = 5000;

/**
 * The child gets its own process group, so the terminal's Ctrl-C passes it by. That group ends with
 * the child, and with us.
 */
export function startProcess(spec: ProcessSpec): Child {
  const { name, command, args, env = process.env, cwd, logFile } = spec;
  mkdirSync(dirname(logFile), { recursive: true });
  const log = openSync(logFile, 'a', 0o600);
  const logStart = fstatSync(log).size;
  let child;
  try {
    child = spawn(command, args, { env, cwd, detached: true, stdio: ['ignore', log, log] });
  } finally {
    closeSync(log);
  }
  // A failed spawn has no pid, and is reported below.
  child.on('error', () => undefined);
  const { pid } = child;
  if (pid === undefined) {
    const place = cwd ? `, and that ${cwd} is a folder` : '';
    throw new Error(`Cannot start ${name}. Check that ${command} is an executable file${place}.`);
  }
  guardGroup(pid);

  const exited = new Promise<Exit>((resolve) => {
    child.once('exit', (code, signal) => {
      killGroup(pid);
      resolve(releaseGroup(pid).then(() => ({ code, signal })));
    });
  });
  return {
    pid,
    exited,
    async stop(graceMs = DEFAULT_GRACE_MS) {
      child.kill('SIGTERM');
      const deadline = setTimeout(() => child.kill('SIGKILL'), graceMs);
      await exited;
      clearTimeout(deadline);
    },
    async kill() {
      child.kill('SIGKILL');
      await exited;
    },
    failure: (what) =>
      new Error(`${name} ${what}. The end of ${logFile}:\n${readLogTail(logFile, logStart)}`),
  };
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${String(code)}`;
}

function killGroup(group: number): void {
  try {
    process.kill(-group, 'SIGKILL');
  } catch {
    // The child left no descendants.
  }
}
