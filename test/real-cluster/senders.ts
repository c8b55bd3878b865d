import { eventually } from '../support/eventually.ts';
import { forgedTransferRequest } from '../support/forged-event.ts';
import { PATIENTLY, type RealCluster } from './cluster.ts';
import { OUTSIDE } from './outsider.ts';

/** Turns Knative's flag on under a running installation. */
export function checkSenders(cluster: RealCluster, config: object) {
  test('preflight asks for broker.oidc, and passes once that is applied', async () => {
    await cluster.setSenderAuthentication('enabled');
    await expect(cluster.switchyard('preflight')).rejects.toThrow('Set broker.oidc to true');
    await cluster.configure({ ...config, broker: { oidc: true } });
    await cluster.install();
    for (const namespace of [cluster.system, cluster.namespace])
      await cluster.untilReady(namespace, 'eventpolicy', '--all');
  });

  test.each([
    ['broker', () => cluster.system],
    ['jobsink', () => cluster.namespace],
  ])('the %s refuses a stranger, with or without a token', async (kind, namespace) => {
    const event = forgedTransferRequest((await cluster.upgradesOf('spring'))[0]!);
    await eventually(async () => {
      const path = 'jsonpath={.items[0].status.address}';
      const address = JSON.parse(await cluster.run('get', kind, '-n', namespace(), '-o', path));
      const audience = `--audience=${address.audience}`;
      const token = await cluster.run('create', 'token', '-n', OUTSIDE, 'outsider', audience);
      expect(await cluster.outsider.post(address.url, event)).toBe(401);
      expect(await cluster.outsider.post(address.url, event, token.trim())).toBe(403);
    });
  });

  test('a campaign still finishes, and its facts arrive', async () => {
    const target = cluster.names[3]!;
    await cluster.startCampaign('autumn', [target]);
    await cluster.untilPhase('autumn', 'Succeeded', PATIENTLY.timeoutMs);
    expect(await cluster.reboots([target])).toEqual([1]);
    await cluster.untilReceived('/configured', await cluster.objectsOf('autumn'));
    await cluster.untilReceived('/plain', [await cluster.rollout('autumn')]);
  });
}
