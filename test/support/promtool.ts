import { execFileSync } from 'node:child_process';
import { executablesNamed } from '../../infra/local/programs/search-path.ts';
import { PACKAGE_ROOT } from '../../shared/package/root.ts';

/** Throws with promtool's output if it finds fault. */
export function promtool(args: string[], input?: string) {
  const [command] = executablesNamed('promtool', process.env.PATH);
  if (!command) throw new Error('This test needs promtool on PATH: apt-get install prometheus');
  return execFileSync(command, args, { cwd: PACKAGE_ROOT, input, encoding: 'utf8' });
}
