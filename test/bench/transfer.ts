import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { CHUNK_BYTES } from '../../shared/devices/verified-chunks.ts';
import { devices } from '../../shared/resources/kinds.ts';
import { withLab, type TestLab } from '../support/lab.ts';
import { repeat, type Benchmark } from './benchmark.ts';
import { enroll } from './fleet.ts';
import { mebibytesOf } from './processes.ts';

const IMAGE_MIB = 1024;
const SLOW_BYTES_PER_MS = (32 * 2 ** 20) / 1000;
const BARE_TRANSFER = join(import.meta.dirname, 'bare-transfer.js');
const TIMINGS = { transferMs: 0, installMs: 0, activateMs: 0, rebootMs: 200 };

type Image = TestLab['lab']['description']['image'];

/** By the switch's own record. */
async function throughputTo(bench: TestLab, name: string) {
  const own = (await bench.timeline()).filter(({ device }) => device === name);
  const at = (wanted: string) => own.findLast(({ event }) => event === wanted)!.at;
  return (1000 * IMAGE_MIB) / (at('transfer-end') - at('transfer-start'));
}

async function bareTransfer(bench: TestLab, name: string, image: Image) {
  const { caCertificate: ca, username, password } = bench.lab.simulator;
  const port = bench.manifestOf(name).spec.gnoi!.port;
  const TRANSFER = JSON.stringify({ port, ca, username, password, image, chunkBytes: CHUNK_BYTES });
  await promisify(execFile)(process.execPath, [BARE_TRANSFER], { env: { TRANSFER } });
  return throughputTo(bench, name);
}

/** Upgrades one switch, and notes the most memory that its transfer Job ever had. */
async function jobTransfer(bench: TestLab, name: string, { url, sha256, version }: Image) {
  let peakMiB = 0;
  const sampling = setInterval(() => {
    for (const pid of bench.lab.runner.pidsOf(bench.namespace, 'transfer'))
      peakMiB = Math.max(peakMiB, mebibytesOf(pid, 'VmHWM'));
  }, 20);
  const image = { sha256, imageFamily: 'cat9k', sources: [{ name: 'lab', priority: 0, url }] };
  try {
    await bench.startCampaign(name, [name], { image, targetVersion: version });
    await bench.untilPhase(name, 'Succeeded', 600_000);
  } finally {
    clearInterval(sampling);
  }
  if (peakMiB === 0) throw new Error('No transfer Job was seen.');
  return { peakMiB, throughput: await throughputTo(bench, name) };
}

/** Puts a slow link in front of a switch's gNOI port. */
async function slowDown({ client, namespace }: TestLab, name: string, port: number) {
  const link = createServer({ noDelay: true }, (near) => {
    const far = connect({ port, host: '127.0.0.1', noDelay: true }).on('error', () =>
      near.destroy(),
    );
    const carry = async () => {
      let owedMs = 0;
      for await (const bytes of near as AsyncIterable<Buffer>) {
        far.write(bytes);
        owedMs += bytes.length / SLOW_BYTES_PER_MS;
        if (owedMs > 20) owedMs = await sleep(owedMs, 0);
      }
    };
    far.pipe(near);
    void carry()
      .catch(() => undefined)
      .then(() => far.destroy());
  }).unref();
  await once(link.listen(0, '127.0.0.1'), 'listening');
  const spec = { gnoi: { port: (link.address() as AddressInfo).port } };
  await client.patch(devices, { namespace, name }, { spec }, { type: 'merge' });
}

export const transfer: Benchmark = {
  keys: ['transferRatio', 'transferRssMiB'],
  run: ({ keys, runs = 3, note }) =>
    withLab({ fleet: 3 * runs, enroll: false, timings: TIMINGS }, async (bench) => {
      await enroll(bench);
      const image = await bench.simulator<Image>(`/images/17.15.05?bytes=${IMAGE_MIB * 2 ** 20}`);
      const unused = [...bench.names];
      return repeat(runs, async () => {
        const [forBare = '', forFast = '', forSlow = ''] = unused.splice(0, 3);
        const bare = await bareTransfer(bench, forBare, image);
        const fast = await jobTransfer(bench, forFast, image);
        const tell = ({ throughput, peakMiB }: typeof fast) =>
          `${throughput.toFixed(0)} MiB/s in ${peakMiB.toFixed(0)} MiB`;
        note(`${tell(fast)}, against ${bare.toFixed(0)} MiB/s`);
        const transferRatio = fast.throughput / bare;
        if (!keys.has('transferRssMiB')) return { transferRatio };

        await slowDown(bench, forSlow, bench.manifestOf(forSlow).spec.gnoi!.port!);
        const slow = await jobTransfer(bench, forSlow, image);
        note(`${tell(slow)} to a slow reader`);
        return { transferRatio, transferRssMiB: Math.max(fast.peakMiB, slow.peakMiB) };
      });
    }),
};
