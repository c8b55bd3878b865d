import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, retryOnPortClash } from '../../infra/local/processes/free-port.ts';
import { describeExit, startProcess } from '../../infra/local/processes/start-process.ts';
import { fromDebian, onPath } from './programs.ts';

const PROGRAM = 'docker-registry';

export const REGISTRY_LOGIN = { username: 'publisher', password: 'correct-horse' };
/** The password above; the registry takes bcrypt only. */
const PASSWORD_HASH = '$2b$04$SwitchyardTestRegistruOXbBQ7V5zFEiw9uH6mObIndOuusyGne';

export interface RegistryOptions {
  /** Demand `REGISTRY_LOGIN`. */
  login?: boolean;
  /** PEM. Without it, the registry speaks plain HTTP. */
  tls?: { cert: string; key: string };
}

/** Debian's docker-registry on a free loopback port, with storage of its own. */
export async function startRegistry({ login = false, tls }: RegistryOptions = {}) {
  const command = onPath(PROGRAM) ?? (await fromDebian(PROGRAM, PROGRAM));
  const dir = await mkdtemp(join(tmpdir(), 'switchyard-registry-'));
  const write = async (name: string, content: string) => {
    await writeFile(join(dir, name), content);
    return join(dir, name);
  };
  const storageDir = join(dir, 'storage');
  const users = await write('htpasswd', `${REGISTRY_LOGIN.username}:${PASSWORD_HASH}\n`);
  const files = tls && {
    certificate: await write('tls.crt', tls.cert),
    key: await write('tls.key', tls.key),
  };

  return retryOnPortClash(async () => {
    const port = await freePort();
    const host = `127.0.0.1:${port}`;
    const config = {
      version: '0.1',
      storage: { filesystem: { rootdirectory: storageDir } },
      http: { addr: host, tls: files },
      auth: login ? { htpasswd: { realm: 'test', path: users } } : undefined,
    };
    const child = startProcess({
      name: PROGRAM,
      command,
      args: ['serve', await write('config.yaml', JSON.stringify(config))],
      // It reads every REGISTRY_ variable as configuration.
      env: {},
      logFile: join(dir, 'registry.log'),
    });
    while (!(await accepts(port))) {
      const exit = await Promise.race([child.exited, sleep(25)]);
      if (exit) throw child.failure(describeExit(exit));
    }
    const stop = async () => {
      await child.kill();
      await rm(dir, { recursive: true, force: true });
    };
    return { host, port, storageDir, stop };
  });
}

function accepts(port: number) {
  return new Promise<boolean>((resolve) => {
    const socket = connect(port, '127.0.0.1');
    socket.on('error', () => resolve(false));
    socket.on('connect', () => {
      socket.destroy();
      resolve(true);
    });
  });
}
