import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LABEL } from '../shared/resources/names.ts';
import { BROKEN, CAMPAIGN, useJourney } from './journey/journey.ts';

// The steps run in order, and each starts where the last one ended.
const journey = useJourney();
const { bench, cli, admin } = journey;

describe('a new fleet', () => {
  it('is imported from a spreadsheet, and enrolls', async () => {
    const rows = bench.lab.description.devices.map(({ name, serial, manifest }) => {
      const { labels = {} } = manifest.metadata;
      const { address, port, gnoi } = manifest.spec;
      const place = [LABEL.region, LABEL.zone, LABEL.site].map((key) => labels[key]);
      return [name.toUpperCase(), `${address}/8`, serial, port, gnoi?.port, ...place].join(';');
    });
    const header = 'Name;Primary IP;Serial number;Port;gNOI port;Region;Zone;Site';
    const [sheet, manifests] = [join(cli.scratch, 'fleet.csv'), join(cli.scratch, 'fleet.yaml')];
    await writeFile(sheet, ['\ufeffSwitch inventory', header, ...rows].join('\r\n'));

    const { code, stdout } = await admin.run('import', sheet, '--username', 'admin');
    expect(code).toBe(0);
    await writeFile(manifests, stdout);
    await bench.kubectl('apply', '-f', manifests);
    await bench.untilEnrolled();
  });
});

describe('a campaign', () => {
  it('is approved, and fails on a broken switch', async () => {
    await bench.setFaults(BROKEN, 'bgp-down-after-boot');
    await bench.startCampaign(CAMPAIGN, bench.names, { checks: { deadlineSeconds: 5 } });
    await bench.untilPhase(CAMPAIGN, 'Failed');
  });
});

// The campaign stays failed throughout this block.
describe('the broken switch', () => {
  it('is named by the rollout', async () => {
    expect((await bench.rollout(CAMPAIGN)).status?.message).toContain(`${BROKEN} failed`);
  });
});

describe('the recovery', () => {
  it('finishes the campaign, with one reboot of each switch', async () => {
    await bench.setFaults(BROKEN);
    const signed = { requestedBy: await bench.username(), requestedAt: new Date().toISOString() };
    await bench.patchRollout(CAMPAIGN, {
      recoveries: [{ device: BROKEN, action: 'Retry', reason: 'Mended', ...signed }],
    });
    await bench.untilPhase(CAMPAIGN, 'Succeeded');
    expect(await bench.reboots()).toEqual(bench.names.map(() => 1));
  });
});
