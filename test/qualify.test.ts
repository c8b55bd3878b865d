import { useCli } from './support/cli-process.ts';
import { useControlPlane } from './support/control-plane.ts';
import { eventually } from './support/eventually.ts';

const cluster = useControlPlane();
const cli = useCli();

const KINDS = [
  'nodes,namespaces,crds,clusterroles,clusterrolebindings,roles,rolebindings',
  'validatingadmissionpolicies,validatingadmissionpolicybindings',
].join();

test('qualify refuses a cluster that is not confirmed as disposable', async () => {
  expect(
    await cli.start(['qualify', '--kubeconfig', cluster.plane.kubeconfig]).ended,
  ).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: Qualifying https:.* add --disposable/),
  });
});

test('qualify passes on a bare cluster, and removes what it and a killed run made', async () => {
  const args = ['qualify', '--kubeconfig', cluster.plane.kubeconfig, '--disposable'];
  const inventory = () => cluster.kubectl(['get', '-A', KINDS, '-o', 'name']);
  const before = await inventory();

  const killed = cli.start(args);
  await eventually(async () => expect(await inventory()).toContain('node/switchyard-qualify-a'), {
    timeoutMs: 200_000,
  });
  await killed.stop('SIGKILL');

  const { code, stdout, stderr } = await cli.start(args).ended;
  expect(stderr + stdout).toMatch(/\n\d\d passed, 0 failed, 0 not checked/);
  expect(code).toBe(0);
  expect(await inventory()).toBe(before);
}, 480_000);
