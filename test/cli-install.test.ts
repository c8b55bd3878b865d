import { cp, mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../shared/package/root.ts';
import { useCli } from './support/cli-process.ts';

// A tiny project around the real script, whose one dependency is a folder. The tests run in order.
describe('bin/install-missing.js', () => {
  const cli = useCli();
  const at = (...path: string[]) => join(cli.scratch, ...path);
  const run = (command: string, ...args: string[]) =>
    cli.exec(command, args, { env: { PATH: process.env.PATH, HOME: at('home') }, cwd: at() }).ended;
  const prepare = () => run(process.execPath, at('bin', 'install-missing.js'));
  const project = {
    type: 'module',
    engines: { node: '>=20.19 <99' },
    scripts: { build: 'mkdir -p build && touch build/.built', prepare: 'npm run -s build' },
    dependencies: { part: 'file:part' },
  };

  async function lockPartAt(version: string) {
    await writeFile(at('part', 'package.json'), JSON.stringify({ name: 'part', version }));
    const packages = {
      '': { dependencies: project.dependencies },
      'node_modules/part': { resolved: 'part', link: true },
      part: { version },
    };
    await writeFile(at('package-lock.json'), JSON.stringify({ lockfileVersion: 3, packages }));
  }

  beforeAll(async () => {
    for (const folder of ['part', 'cli', 'home']) await mkdir(at(folder));
    await cp(join(PACKAGE_ROOT, 'bin'), at('bin'), { recursive: true });
    await writeFile(at('.npmrc'), 'offline=true\nupdate-notifier=false\n');
    await writeFile(at('package.json'), JSON.stringify(project));
    await writeFile(at('cli', 'old.ts'), '');
    await lockPartAt('1.0.0');
  });

  it('installs into a fresh clone, and then does nothing', async () => {
    expect(await prepare()).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Install/) });
    expect(await prepare()).toEqual({ code: 0, stdout: '', stderr: '' });
  });

  it('only builds after a source has gone', async () => {
    await rm(at('cli', 'old.ts'));
    expect(await prepare()).toMatchObject({ code: 0, stdout: 'Building...\n' });
  });

  it('installs again after the lock file has changed', async () => {
    await lockPartAt('2.0.0');
    expect((await prepare()).code).toBe(0);
    expect(await readFile(at('node_modules', '.package-lock.json'), 'utf8')).toContain('2.0.0');
  });

  it('refuses a Node that is too old', async () => {
    const engines = { node: '>=100.1 <102' };
    await writeFile(at('package.json'), JSON.stringify({ ...project, engines }));
    expect(await prepare()).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('needs Node 100.1 to 101'),
    });
  });
});
