import { execFileSync } from 'node:child_process';
import { PACKAGE_ROOT } from '../../shared/package/root.ts';
import { fromDebian, onPath } from './programs.ts';

/** Gives a way to run promtool, which throws with its output if it finds fault. */
export async function findPromtool() {
  const command = onPath('promtool') ?? (await fromDebian('prometheus', 'promtool'));
  return (args: string[], input?: string) =>
    execFileSync(command, args, { cwd: PACKAGE_ROOT, input, encoding: 'utf8' });
}
