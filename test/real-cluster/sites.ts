import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { configMaps } from '../../shared/kube/kinds.ts';
import { AGENT_NAME, AGENT_NAMESPACE } from '../../shared/modules/sites/names.ts';
import { eventually } from '../support/eventually.ts';
import { PATIENTLY, SITES, type RealCluster } from './cluster.ts';
import { OUTSIDE } from './outsider.ts';

const PROFILE = {
  apiVersion: 'config.projectsveltos.io/v1beta1',
  kind: 'Profile',
  metadata: { namespace: SITES, name: 'greeting' },
  spec: {
    clusterSelector: { matchLabels: { role: 'campus' } },
    policyRefs: [{ kind: 'ConfigMap', name: 'greeting' }],
  },
};

const content = (text: string) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { ...PROFILE.metadata, annotations: { 'projectsveltos.io/template': 'true' } },
  data: {
    'greeting.yaml': JSON.stringify({
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { namespace: OUTSIDE, name: '{{ .Cluster.metadata.name }}' },
      data: { text },
    }),
  },
});

/** The cluster is its own site, once in each mode. */
export function checkSites(cluster: RealCluster) {
  const SITE_NAMES = ['pulling', 'pushed'];
  const site = (name: string) => ['cluster', '--namespace', SITES, '--cluster', name];
  const register = (name: string, ...flags: string[]) =>
    cluster.switchyard('register', ...site(name), '--labels', 'role=campus', ...flags);
  const untilSitesHave = (text: string | undefined) =>
    eventually(async () => {
      for (const name of SITE_NAMES) {
        const found = await cluster.client.get(configMaps, { namespace: OUTSIDE, name });
        expect({ name, text: found?.data?.text }).toEqual({ name, text });
      }
    }, PATIENTLY);
  const agentFile = () => join(cluster.lab.dir, 'agent.yaml');

  test('a profile reaches a site by push, and another through the agent in its Pod', async () => {
    const hub = ['--management-cluster-url', 'https://kubernetes.default.svc'];
    await writeFile(agentFile(), await register('pulling', '--pullmode', '--token', ...hub));
    await cluster.run('apply', '-f', agentFile());
    const context = (await cluster.run('config', 'current-context')).trim();
    await register('pushed', '--fleet-cluster-context', context);

    await cluster.apply(content('hello'), PROFILE);
    await untilSitesHave('hello');
    const agent = ['-n', AGENT_NAMESPACE, `deployment/${AGENT_NAME}`, '--timeout=2m'];
    await cluster.run('rollout', 'status', ...agent);
  });

  test('both sites follow an edit, and give the content up with the profile', async () => {
    await cluster.apply(content('goodbye'));
    await untilSitesHave('goodbye');
    await cluster.run('delete', 'profile', '-n', SITES, PROFILE.metadata.name, '--timeout=5m');
    await untilSitesHave(undefined);

    for (const name of SITE_NAMES) await cluster.switchyard('deregister', ...site(name));
    await cluster.run('delete', '-f', agentFile());
  });
}
