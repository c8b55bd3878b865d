import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { createServer, request as httpRequest } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { extract } from 'tar';
import { FUNCTIONS } from '../functions/index.ts';
import { IMAGE_CONTENT } from '../infra/image/app-files.ts';
import { bundlePath } from '../infra/image/layout.ts';
import { useCleanup } from './support/cleanup.ts';
import { useCli } from './support/cli-process.ts';
import { fromCondaForge } from './support/programs.ts';
import { INSTALL_TIMEOUT_MS } from './support/control-plane.ts';
import { copyNode, dockerArchive } from './support/node-base.ts';
import { findOras } from './support/oras.ts';
import { REGISTRY_LOGIN, startRegistry } from './support/registry.ts';

const cli = useCli();
const cleanup = useCleanup();
const at = (...path: string[]) => join(cli.scratch, ...path);
const { username, password } = REGISTRY_LOGIN;
const BASIC = Buffer.from(`${username}:${password}`).toString('base64');

function image(args: string[], env: object = {}) {
  const options = { cwd: at(), env: { ...process.env, DOCKER_CONFIG: at('nobody'), ...env } };
  return cli.start(['image', ...args], options).ended;
}

async function loginTo(host: string, auth = BASIC) {
  await mkdir(at(host), { recursive: true });
  await writeFile(at(host, 'config.json'), JSON.stringify({ auths: { [host]: { auth } } }));
  return { DOCKER_CONFIG: at(host) };
}

beforeAll(async () => {
  // Its Node cannot run, which makes it quick, and stands for a base of another architecture.
  await mkdir(at('small', 'usr', 'bin'), { recursive: true });
  await writeFile(at('small', 'usr', 'bin', 'node'), '#!/bin/false\n');
  await dockerArchive(at('small'), at('small.tar'));
});

describe('an image on Node 24', () => {
  let built: Awaited<ReturnType<typeof image>>;
  let config;

  beforeAll(async () => {
    const isCurrent = process.versions.node.startsWith('24.');
    await copyNode(
      isCurrent ? process.execPath : await fromCondaForge('nodejs=24', 'node'),
      at('root'),
    );
    await dockerArchive(at('root'), at('base.tar'));
    built = await image(['--base-archive', 'base.tar']);
    expect(built).toMatchObject({ code: 0, stderr: 'Wrote switchyard-image.tar\n' });

    await mkdir(at('layout'));
    await extract({ file: at('switchyard-image.tar'), cwd: at('layout') });
    const [{ Config, Layers }] = JSON.parse(readFileSync(at('layout', 'manifest.json'), 'utf8'));
    config = JSON.parse(readFileSync(at('layout', Config), 'utf8')).config;
    await extract({ file: at('layout', Layers.at(-1)), cwd: at('root') });
  }, INSTALL_TIMEOUT_MS);

  it('has the same digest when built again, with another folder, umask and time zone', async () => {
    await mkdir(at('elsewhere'));
    const umask = process.umask(0o077);
    const again = image(['--base-archive', 'base.tar', '-o', 'again.tar'], {
      TMPDIR: at('elsewhere'),
      TZ: 'Asia/Tokyo',
    });
    process.umask(umask);
    expect(built.stdout).toMatch(/^dev\.local\/switchyard@sha256:[\da-f]{64}\n$/);
    expect((await again).stdout).toBe(built.stdout);
    expect(readdirSync(at('elsewhere'))).toEqual([]);
  });

  it('holds every function and the bridge, and runs as a user that is not root', () => {
    for (const name of ['bridge', ...FUNCTIONS.map((each) => each.name)])
      expect([name, existsSync(at('root', 'app', bundlePath(name)))]).toEqual([name, true]);
    expect(config).toMatchObject({
      User: '65532:65532',
      Env: expect.arrayContaining(['INHERITED=yes']),
    });
    expect(config.Entrypoint).toBeUndefined();
  });

  it('starts its command from the compile cache, as another user than the one who built it', () => {
    const [enter, ...flags] =
      process.getuid!() === 0
        ? ['chroot', `--userspec=${config.User}`, at('root')]
        : ['unshare', '--map-user=65532', `--root=${at('root')}`];
    const program = execFileSync('sh', ['-c', `command -v ${enter}`], { encoding: 'utf8' }).trim();
    const env = {
      ...Object.fromEntries(config.Env.map((each: string) => each.split(/=(.*)/s, 2))),
      // With no /proc, the loader cannot work out where Node lies.
      LD_LIBRARY_PATH: '/usr/local/lib',
      NODE_DEBUG: 'switchyard',
    };
    const { stderr } = spawnSync(program, [...flags, ...config.Cmd], { env, encoding: 'utf8' });
    expect(stderr).toContain('starting from the compile cache');
    expect(stderr).toContain('SWITCHYARD_SETTINGS is unset');
  });

  it('is what the Containerfile describes', () => {
    const text = readFileSync('Containerfile', 'utf8');
    const copied = [...text.matchAll(/^COPY (\S+)/gm)].map(([, path]) => path!);
    expect(IMAGE_CONTENT.filter((path) => !copied.some((each) => path.startsWith(each)))).toEqual(
      [],
    );
    expect(text).toContain(`USER ${config.User}\n`);
  });
});

describe('a registry', () => {
  let registry: Awaited<ReturnType<typeof startRegistry>>;
  let pushed: Awaited<ReturnType<typeof image>>;
  const push = (host: string, env?: object) =>
    image(['--base-archive', 'small.tar', '--push', '--tag', `${host}/net/yard:1`], env);

  beforeAll(async () => {
    registry = await startRegistry({ login: true });
    pushed = await push(registry.host, await loginTo(registry.host));
  });
  afterAll(() => registry.stop());

  it('takes the push, and gives another client the digest that was printed', async () => {
    expect(pushed).toMatchObject({ code: 0, stderr: expect.stringContaining('no compile cache') });
    const oras = (...args: string[]) =>
      cli.exec(orasPath, args, { env: { ...process.env, DOCKER_CONFIG: at(registry.host) } }).ended;
    const orasPath = await findOras();
    const name = `${registry.host}/net/yard`;
    // It checks the digest of every blob that it copies.
    const copy = await oras('cp', '--from-plain-http', '--to-oci-layout', `${name}:1`, at('copy'));
    expect(copy).toMatchObject({ code: 0 });
    const [{ digest }] = JSON.parse(readFileSync(at('copy', 'index.json'), 'utf8')).manifests;
    expect(pushed.stdout).toBe(`${name}@${digest}\n`);
  });

  it('serves the base that the configuration names, behind a token service', async () => {
    const scopes: (string | null)[] = [];
    const gate = createServer((request, response) => {
      const { url = '', method, headers } = request;
      if (url.startsWith('/token')) {
        scopes.push(new URL(url, 'http://gate').searchParams.get('scope'));
        response.statusCode = headers.authorization === `Basic ${BASIC}` ? 200 : 401;
        return response.end('{"token":"granted"}');
      }
      if (headers.authorization !== 'Bearer granted') {
        const challenge = `Bearer realm="http://${host}/token",service="gate"`;
        return response.writeHead(401, { 'www-authenticate': challenge }).end();
      }
      const inner = { method, headers: { ...headers, authorization: `Basic ${BASIC}` } };
      return request.pipe(
        httpRequest(`http://${registry.host}${url}`, inner, (answer) =>
          answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
        ),
      );
    });
    await once(gate.listen(0, '127.0.0.1'), 'listening');
    cleanup.defer(() => gate.close());
    const host = `127.0.0.1:${(gate.address() as AddressInfo).port}`;
    await writeFile(at('given.yaml'), `image: ${host}/next:2\nbaseImage: ${host}/net/yard:1`);

    const result = await image(['--config', 'given.yaml', '--push'], await loginTo(host));
    expect(result).toMatchObject({ code: 0, stdout: expect.stringContaining(`${host}/next@`) });
    expect(result.stderr).toContain(`yard:1@${pushed.stdout.split('@')[1]}`);
    expect(scopes).toEqual(['repository:net/yard:pull', 'repository:next:pull,push']);
  });

  it('refuses a wrong password, which the error does not show', async () => {
    const wrong = Buffer.from(`${username}:hunter2`).toString('base64');
    const { code, stdout, stderr } = await image(
      ['--base', `${registry.host}/net/yard:1`],
      await loginTo(registry.host, wrong),
    );
    expect({ code, stdout }).toEqual({ code: 1, stdout: '' });
    expect(stderr).toContain(`log in with docker login ${registry.host}`);
    expect(stderr).not.toMatch(new RegExp(`hunter2|${wrong}`));
  });
});

describe('bad input', () => {
  beforeAll(async () => {
    await mkdir(at('empty'));
    await dockerArchive(at('empty'), at('empty.tar'));
    await dockerArchive(at('small'), at('s390x.tar'), { architecture: 's390x' });
    await writeFile(at('notes.txt'), 'no archive');
    await writeFile(at('kept.tar'), 'an earlier image');
  });

  it.each([
    [['--base-archive', 'absent.tar'], 'there is no such file'],
    [['--base-archive', 'notes.txt'], 'notes.txt is no usable OCI or Docker archive'],
    [['--base-archive', 'empty.tar'], 'has no bin/node'],
    [['--base-archive', 's390x.tar'], 'The base is for linux/s390x'],
    [['--base-archive', 'small.tar', '--tag', 'Yard:1'], 'is no image reference'],
    [['--base-archive', 'small.tar', '--push'], 'names no registry'],
  ])('%j is refused, and the last archive stays', async (args, message) => {
    expect(await image([...args, '-o', 'kept.tar'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(message),
    });
    expect(readFileSync(at('kept.tar'), 'utf8')).toBe('an earlier image');
  });
});
