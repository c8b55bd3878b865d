import { createHash } from 'node:crypto';
import {
  blankDeviceManifest,
  blankSwitches,
  loginSecret,
} from '../../infra/local/lab/onboarding.ts';
import type { Image } from '../../infra/local/simulator/simulator.ts';
import { interfaces } from '../../shared/modules/onboarding/resources/kinds.ts';
import { Yard } from '../onboarding/yard.ts';
import { required, type RealCluster } from './cluster.ts';

export const onboardingConfig = () => ({
  enabled: true,
  gateway: {
    proxies: [required('SWITCHYARD_TEST_POD_RANGE')],
    keySha256: createHash('sha256').update(required('SWITCHYARD_TEST_GATEWAY_KEY')).digest('hex'),
  },
});

export function checkOnboarding(cluster: RealCluster) {
  const yard = new Yard(cluster);
  const ztp = (path: string) =>
    cluster.run('get', 'ksvc', '-n', cluster.system, 'switchyard-ztp', '-o', `jsonpath={${path}}`);
  const blank = () => {
    const [first] = blankSwitches(cluster.lab.settings);
    return {
      ...first!,
      ...cluster.lab.simulator.switches.find(({ name }) => name === first!.name)!,
    };
  };

  test('a Pod that goes round the gateway gets no configuration, whatever it claims', async () => {
    const { namespace, lab } = cluster;
    const image = await cluster.simulator<Image>('/images/17.14.01');
    await cluster.apply(
      loginSecret(namespace, lab.simulator),
      blankDeviceManifest(blank(), namespace, lab.simulator, image),
    );
    await yard.untilPhase(blank().name, 'Provisioning');

    const url = `${await ztp('.status.address.url')}/provisioning/config?serial=${blank().serial}`;
    const headers = { 'x-forwarded-for': blank().address, 'x-forwarded-proto': 'https' };
    expect(await cluster.outsider.call(url, { headers })).toMatchObject({
      status: 403,
      text: expect.stringContaining('X-Switchyard-Gateway-Key'),
    });
  });

  test('a blank switch is provisioned through the gateway, configured and enrolled', async () => {
    const { name } = blank();
    const { host } = new URL(await ztp('.status.url'));
    const url = await cluster.outsider.startRelay(required('SWITCHYARD_TEST_GATEWAY_URL'), host);
    await cluster.simulator('/dhcp', { url });
    await yard.create(interfaces, 'router-id', {
      deviceRef: { name },
      name: 'Loopback0',
      type: 'Loopback',
      ipv4: { addresses: ['198.51.100.1/32'] },
    });

    await yard.untilPhase(name, 'Running');
    await yard.until(interfaces, 'router-id', 'Configured', { status: 'True' });
    await cluster.untilDevice(name);
    expect((await cluster.switches())[name]!.version).toMatch(/^17\.14\.01/);
  });
}
