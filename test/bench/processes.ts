import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { FUNCTION_BUNDLES } from '../../infra/image/layout.ts';

const TICKS_PER_SECOND = 100;

function read(pid: number | 'self', file: string) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** The fields that follow the command's name. */
function statOf(pid: number | 'self') {
  const [, parent, ...rest] = read(pid, 'stat')
    .replace(/^.*\) /s, '')
    .split(' ')
    .map(Number);
  const [user = 0, system = 0, reapedUser = 0, reapedSystem = 0] = rest.slice(9);
  return {
    parent,
    seconds: (user + system) / TICKS_PER_SECOND,
    reapedSeconds: (reapedUser + reapedSystem) / TICKS_PER_SECOND,
  };
}

/** What the lab in this process has started: Switchyard's own by their bundle, and the rest. */
export function children() {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && statOf(pid).parent === process.pid)
    .map((pid) => {
      const [program = '', ...args] = read(pid, 'cmdline').split('\0');
      const script = args.find((word) => word.endsWith('.js'));
      const isOurs = script?.includes(FUNCTION_BUNDLES) ?? false;
      return { pid, name: basename(script ?? program, '.js'), isOurs };
    });
}

/** `VmRSS` is resident now, and `VmHWM` the most that ever was. 0 once the process has gone. */
export function mebibytesOf(pid: number, field: 'VmRSS' | 'VmHWM') {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(read(pid, 'status'))?.[1] ?? 0) / 1024;
}

/** Call the result for the most memory that any process of each name has had, the runner's too. */
export function startMemoryWatch() {
  const peaks: Record<string, number> = {};
  const look = () => {
    for (const { pid, name } of [...children(), { pid: process.pid, name: 'runner' }])
      peaks[name] = Math.max(peaks[name] ?? 0, mebibytesOf(pid, 'VmHWM'));
  };
  const timer = setInterval(look, 1000).unref();
  return () => {
    clearInterval(timer);
    look();
    return peaks;
  };
}

/** The CPU time so far of the API server and the etcd that keep their files in `dir`. */
export function controlPlaneSeconds(dir: string) {
  const found = children().filter(
    ({ pid, name }) =>
      ['kube-apiserver', 'etcd'].includes(name) && read(pid, 'cmdline').includes(dir),
  );
  if (found.length !== 2) throw new Error(`The control plane of ${dir} was not found.`);
  return found.reduce((total, { pid }) => total + statOf(pid).seconds, 0);
}

/** The CPU time of all children that have ended. */
export const reapedSeconds = () => statOf('self').reapedSeconds;

/** Call the result for the CPU seconds since: of each of Switchyard's processes, and of the lab's. */
export function startCpuClock() {
  const before = new Map(children().map(({ pid }) => [pid, statOf(pid).seconds]));
  const own = statOf('self');
  return () => {
    const ours: Record<string, number> = { ended: reapedSeconds() - own.reapedSeconds };
    const lab: Record<string, number> = { runner: statOf('self').seconds - own.seconds };
    const running = children();
    // The time of a process that has ended includes what it used before the clock started.
    for (const [pid, seconds] of before)
      if (!running.some((each) => each.pid === pid)) ours.ended! -= seconds;
    for (const { pid, name, isOurs } of running) {
      const side = isOurs ? ours : lab;
      side[name] = (side[name] ?? 0) + statOf(pid).seconds - (before.get(pid) ?? 0);
    }
    return { ours, lab };
  };
}
