import { spawn } from 'node:child_process';
import type { Writable } from 'node:stream';

/** Each line lists the process groups that still run. The pipe closes however the parent ends. */
const SCRIPT = `
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
`;

interface Watchdog {
  readonly input: Writable;
  readonly exited: Promise<unknown>;
}

const groups = new Set<number>();
let watchdog: Watchdog | undefined;

/** Has the process group killed if this process ends first, even by SIGKILL. */
export function guardGroup(group: number): void {
  groups.add(group);
  publishGroups();
}

/** The watchdog leaves with the last group, so that it keeps nothing alive. */
export async function releaseGroup(group: number): Promise<void> {
  groups.delete(group);
  const current = publishGroups();
  if (groups.size > 0) return;
  watchdog = undefined;
  current.input.end();
  await current.exited;
}

function publishGroups(): Watchdog {
  watchdog ??= startWatchdog();
  watchdog.input.write(`${[...groups].join(' ')}\n`);
  return watchdog;
}

function startWatchdog(): Watchdog {
  const shell = spawn('/bin/sh', ['-c', SCRIPT, 'switchyard-watchdog'], {
    detached: true,
    env: {},
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const exited = new Promise((resolve) => shell.once('exit', resolve).once('error', resolve));
  // If somebody kills the watchdog, the next change of groups starts another.
  const forget = (): void => {
    if (watchdog?.input === shell.stdin) watchdog = undefined;
  };
  shell.stdin.on('error', forget);
  void exited.then(forget);
  return { input: shell.stdin, exited };
}
