import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { fromCondaForge, onPath } from './programs.ts';
import { REGISTRY_LOGIN } from './registry.ts';

const run = promisify(execFile);

/** Pushes paths under `cwd` to a plain-HTTP registry, and gives the manifest's digest. */
export async function orasPush(reference: string, cwd: string, paths: string[]) {
  const { username, password } = REGISTRY_LOGIN;
  const flags = ['--plain-http', '--username', username, '--password', password];
  const { stdout } = await run(await findOras(), ['push', ...flags, reference, ...paths], { cwd });
  return /Digest: (sha256:\w+)/.exec(stdout)![1]!;
}

export async function findOras() {
  return onPath('oras') ?? (await fromCondaForge('oras', 'oras'));
}
