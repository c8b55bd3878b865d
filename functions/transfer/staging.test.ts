import type { Fault, Image } from '../../infra/local/simulator/simulator.ts';
import { versionsOf } from '../../infra/local/simulator/switch/versions.ts';
import { openConfig } from '../../shared/devices/drivers/openconfig/index.ts';
import type { Session } from '../../shared/devices/session.ts';
import type { UpgradeStatus } from '../../shared/resources/upgrade.ts';
import { openHttps } from './downloads/https.ts';
import {
  cleanUp,
  faultOf,
  LOOPBACK,
  sessionTo,
  startBench,
  type Bench,
} from '../../test/support/device-bench.ts';
import { granted, NEW } from '../../test/support/upgrade-readings.ts';
import { Staging } from './staging.ts';

let bench: Bench;
beforeAll(async () => {
  bench = await startBench([...Array<undefined>(6), 'junos', 'sonic']);
});
afterAll(cleanUp);

function stagingOn(session: Session, image: Image, spec = {}) {
  const { url } = image;
  return ({ sha256 = image.sha256, ...status }: { sha256?: string } & UpgradeStatus = {}) => {
    const staging = new Staging(granted({ ...spec, imageSource: { url, sha256 } }, status), {
      readHistory: () => Promise.resolve([]),
      openImage: (signal) =>
        openHttps({ url, ca: bench.caCertificate, allowedCidrs: LOOPBACK, signal }),
      onPercent: () => undefined,
      pollSeconds: 0.02,
      signal: new AbortController().signal,
    });
    return { staging, result: staging.run(session) };
  };
}

async function switchWith(...faults: Fault[]) {
  const device = await bench.takeSwitch(...faults);
  const session = await sessionTo(device);
  return { ...device, session, stage: stagingOn(session, bench.image) };
}

it('trusts a held image that it sent, unless unchecked bytes went before', async () => {
  const { stage, truth } = await switchWith();
  await stage().result;
  expect(await stage({ imageCheck: 'Sent' }).result).toMatchObject({
    version: NEW,
    transferred: false,
  });
  expect(await stage({ imageCheck: 'Sent', uncheckedBytesSent: true }).result).toMatchObject({
    transferred: true,
  });
  expect(await truth()).toMatchObject({ transfers: 2 });
});

it('takes the word of the inventory only for an image whose digest was right', async () => {
  const { stage } = await switchWith('never-validated', 'inventory-in-progress');
  const wrong = stage({ sha256: '0'.repeat(64) });
  expect(await faultOf(wrong.result)).toMatchObject({ reason: 'ImageDigestMismatch' });
  expect(wrong.staging.uncheckedBytesSent).toBe(true);
  expect(await stage().result).toMatchObject({ version: NEW, transferred: true });
});

it('has sent no unchecked bytes when the switch refuses the whole image', async () => {
  const { staging, result } = (await switchWith('install-error:PARSE_FAIL:late')).stage();
  expect(await faultOf(result)).toMatchObject({ reason: 'InstallRejected' });
  expect(staging.uncheckedBytesSent).toBe(false);
});

it('trusts no held image after a cut, however much of its own had been written', async () => {
  const { staging, result } = (await switchWith('cut-transfer')).stage();
  expect(await faultOf(result)).toMatchObject({ reason: 'TransferInterrupted' });
  expect(staging.uncheckedBytesSent).toBe(true);
});

it('begins no transfer that cannot fit', async () => {
  const { stage, truth } = await switchWith('low-flash');
  await expect(stage().result).rejects.toMatchObject({ reason: 'InsufficientFlash' });
  expect(await truth()).toMatchObject({ transfers: 0 });
});

it('passes over the flash check for a driver that lacks the storage capability', async () => {
  const { session, stage } = await switchWith();
  Object.assign(session, { storage: undefined });
  expect(await stage().result).toMatchObject({ transferred: true, flashUnknown: true });
});

it.each(['junos', 'sonic'] as const)(
  'waits on %s until a person has removed a copy that a lost Job may have sent',
  async (kind) => {
    const device = await bench.takeSwitchOf(kind);
    const targetVersion = versionsOf({ kind }).lab;
    const response = await fetch(`${bench.url}/images/${targetVersion}?family=${kind}`);
    const session = await sessionTo(device, openConfig);
    const stage = stagingOn(session, (await response.json()) as Image, { targetVersion });
    await stage().result;

    const afterLostJob = { imageCheck: 'Sent', uncheckedBytesSent: true } as const;
    await expect(stage(afterLostJob).result).rejects.toThrow('Remove that image from it.');
    await device.setFaults('erase-staged-images');
    expect(await stage(afterLostJob).result).toMatchObject({ transferred: true });
    expect(await device.truth()).toMatchObject({ transfers: 2 });
  },
);
