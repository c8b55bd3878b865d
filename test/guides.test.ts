import { readdirSync, readFileSync } from 'node:fs';
import { symlink, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';
import { PACKAGE_ROOT } from '../shared/package/root.ts';
import { useCli } from './support/cli-process.ts';
import { INSTALL_TIMEOUT_MS } from './support/control-plane.ts';
import { PACE, QUICK_TIMINGS } from './support/lab.ts';
import { fromCondaForge, fromDebian, onPath } from './support/programs.ts';

/**
 * Each page, with something that its commands must print. They share one lab, so those that need
 * switches to upgrade come first. `programmes` ends by rolling back.
 */
const PAGES = {
  'docs/troubleshooting.md': /berlin-01[^]*Unreachable/,
  'docs/events.md': /dev\.switchyard\.device\.enrolled\.v1/,
  'docs/security.md': /result: Passed/,
  'docs/operating.md': /ciscodevice\S*\/berlin-01 unchanged/,
  'docs/installing.md': /switchyard-devices/,
  'docs/programmes.md': /spring Succeeded[^]*spring-rollback Succeeded/,
  'docs/campaigns.md': /spring Succeeded[^]*summer Succeeded[^]*autumn Succeeded/,
  'README.md': /my-upgrade Succeeded[^]*"version":"17\.15\.04/,
  'docs/lab.md': /my-upgrade Succeeded/,
  'docs/watching.md': /my-upgrade Succeeded/,
  'docs/health-and-cabling.md': /berlin-02/,
  'docs/workloads.md': /successfully rolled out/,
  'docs/enrolling.md': /node\/berlin-02 condition met[^]*denver-02 condition met/,
  'docs/sites.md': /configmap\/collector condition met/,
  'docs/onboarding.md': /blank-01 condition met/,
};

/** Run after a page's commands. Chicago goes back, so that the README's campaign has to upgrade it. */
const AFTERWARDS: Record<string, string> = {
  'docs/campaigns.md': `switchyard campaign rollback summer
    switchyard campaign approve summer-rollback
    switchyard campaign status summer-rollback --watch`,
  'README.md': 'curl -f "$SIMULATOR/devices/chicago-02"',
};

/** A block marked `sh` runs in a lab. One marked `bash` needs a real cluster, switch or terminal. */
const scriptOf = (page: string) =>
  [...readFileSync(join(PACKAGE_ROOT, page), 'utf8').matchAll(/```sh\n([^]*?)```/g)]
    .map(([, block]) => block)
    .join('');

describe('the commands that a guide shows', () => {
  const cli = useCli({ startsLab: true });
  let env: NodeJS.ProcessEnv;

  async function run(script: string) {
    const prelude = `set -exo pipefail; trap 'kill $(jobs -p) 2>/dev/null || :' EXIT; source .lab/env.sh`;
    const options = { cwd: cli.scratch, env };
    const { code, stdout, stderr } = await cli.exec(
      'bash',
      ['-c', `${prelude}\n${script}`],
      options,
    ).ended;
    if (code !== 0) throw new Error(`${stdout.slice(-3000)}\n${stderr.slice(-3000)}`);
    return stdout;
  }

  beforeAll(async () => {
    const tools = [
      onPath('jq') ?? (await fromCondaForge('jq', 'jq')),
      onPath('envsubst') ?? (await fromDebian('gettext-base', 'envsubst')),
    ];
    const PATH = [process.env.PATH, ...tools.map((tool) => dirname(tool))].join(delimiter);
    env = { ...process.env, PATH, npm_config_offline: 'true' };
    for (const name of ['examples', 'package.json', 'bin'])
      await symlink(join(PACKAGE_ROOT, name), join(cli.scratch, name));
    await writeFile(join(cli.scratch, 'pace.yaml'), JSON.stringify(PACE));
    const lab = ['--dir', '.lab', '--devices', '8', '--modules', 'onboarding,sites'];
    await cli
      .start(['up', ...lab, '--config', 'pace.yaml'], { cwd: cli.scratch })
      .until(/^ready /m);
    await run(`curl -f -X PUT "$SIMULATOR/timings" -d '${JSON.stringify(QUICK_TIMINGS)}'`);
  }, INSTALL_TIMEOUT_MS);

  afterEach(() => run('kubectl delete xerollout --all -A; kubectl delete xeupgrade --all -A'));

  it('are all run here', () => {
    const guides = readdirSync(join(PACKAGE_ROOT, 'docs')).filter((name) => name.endsWith('.md'));
    const withCommands = ['README.md', ...guides.map((name) => `docs/${name}`)].filter(scriptOf);
    expect(Object.keys(PAGES).sort()).toEqual(withCommands.sort());
  });

  it.each(Object.entries(PAGES))('work in %s', async (page, printed) => {
    expect(await run(scriptOf(page) + (AFTERWARDS[page] ?? ''))).toMatch(printed);
  });
});
