import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/** The machine's processes, without those that have ended and only wait to be reaped. */
export function processTable() {
  const listing = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,pgid=,stat=,args='], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  return listing
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , state]) => !state?.startsWith('Z'))
    .map(([pid, parent, group, , ...args]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      command: args.join(' '),
    }));
}

/** The variables of a process that the lab started. None once it has gone. */
export function environmentOf(pid: number): Record<string, string> {
  try {
    const variables = readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').filter(Boolean);
    return Object.fromEntries(variables.map((variable) => variable.split(/=(.*)/s, 2)));
  } catch {
    return {};
  }
}
