import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { get as getHttp, type IncomingMessage } from 'node:http';
import { get as getHttps } from 'node:https';
import { createSecureContext } from 'node:tls';
import { z } from 'zod';
import { ImageReader } from '../images/format.ts';
import { ADDRESS, LOOPBACK } from '../network/port-claims.ts';
import type { Provisioned } from '../switch/record.ts';
import type { SimulatedSwitch } from '../switch/switch.ts';

const configSchema = z.object({
  provisioningToken: z.string(),
  image: z.object({
    url: z.string(),
    checksum: z.string(),
    checksumType: z.enum(['MD5', 'SHA256']),
  }),
  userAccounts: z.array(
    z.object({ username: z.string(), hashedPassword: z.string(), hashAlgorithm: z.string() }),
  ),
  hostname: z.string(),
});
const certificateSchema = z.object({ certificate: z.string(), privateKey: z.string() });

type Config = z.infer<typeof configSchema>;

export interface Network {
  /** Where provisioning is served, as DHCP would tell. */
  url: string;
  /** The CA of the image server. */
  authority: string;
  signal: AbortSignal;
}

class Failure extends Error {
  constructor(
    readonly status: string,
    detail: string,
  ) {
    super(detail);
  }
}

/** The simulated switches reach nothing beyond this machine. */
export function isOnThisMachine(url: string): boolean {
  return URL.canParse(url) && [ADDRESS, LOOPBACK, 'localhost'].includes(new URL(url).hostname);
}

/** One run of a blank switch's boot script. If it ends early, the switch stays blank. */
export class BootScript {
  readonly #device: SimulatedSwitch;
  readonly #network: Network;
  #token = '';

  constructor(device: SimulatedSwitch, network: Network) {
    this.#device = device;
    this.#network = network;
  }

  async run(): Promise<void> {
    const config = configSchema.parse(JSON.parse((await this.#call('config')) ?? ''));
    this.#token = config.provisioningToken;
    try {
      await this.#provision(config);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      await this.#report(error.status, error.message);
    }
  }

  async #provision({ image, userAccounts: [account], hostname }: Config): Promise<void> {
    await this.#report('DataRetrieved');
    await this.#report('ScriptExecutionStarted');
    if (account?.hashAlgorithm !== 'type9')
      throw new Failure(
        'ScriptExecutionFailed',
        'This switch takes only password hashes of type 9',
      );
    await this.#report('DownloadingImage');
    const version = await this.#download(image);
    await this.#report('InstallingCertificates');
    const { username, hashedPassword } = account;
    const provisioned = { hostname, username, hashedPassword, ...(await this.#certificates()) };
    const upgrades = version !== this.#device.record.active.version;
    if (upgrades) await this.#report('UpgradeStarting');
    await this.#report(upgrades ? 'RebootingDevice' : 'ExecutionFinishedWithoutReboot');
    this.#device.provision(provisioned, upgrades ? version : undefined);
    await this.#device.advance();
  }

  async #certificates(): Promise<Pick<Provisioned, 'certificate' | 'clientAuthority'>> {
    const pair = await this.#call('device-certificate');
    const clientAuthority = await this.#call('mtls-client-ca');
    const given = pair === undefined ? undefined : certificateSchema.parse(JSON.parse(pair));
    const certificate = given && { cert: given.certificate, key: given.privateKey };
    try {
      createSecureContext({ ...certificate, ca: clientAuthority });
    } catch {
      throw new Failure('ScriptExecutionFailed', 'The certificate cannot be installed');
    }
    return { certificate, clientAuthority };
  }

  /** Returns the image's version. */
  async #download({ url, checksum, checksumType }: Config['image']): Promise<string> {
    const hash = createHash(checksumType);
    const reader = new ImageReader();
    const { authority: ca, signal } = this.#network;
    try {
      if (!isOnThisMachine(url)) throw new Error('no route to the host');
      const request = url.startsWith('https:')
        ? getHttps(url, { ca, signal })
        : getHttp(url, { signal });
      const [response] = (await once(request, 'response')) as [IncomingMessage];
      for await (const chunk of response as AsyncIterable<Buffer>) {
        hash.update(chunk);
        reader.write(chunk);
      }
      if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode ?? 0}`);
    } catch (error) {
      throw new Failure('ImageDownloadFailed', `The download failed: ${(error as Error).message}`);
    }
    if (hash.digest('hex') !== checksum.toLowerCase())
      throw new Failure('ImageDownloadFailed', `The image has another ${checksumType} checksum`);
    const { version, intact } = reader.finish();
    if (!version || !intact)
      throw new Failure('UpgradeFailed', 'The file is no image for this switch');
    return version;
  }

  async #report(status: string, detail?: string): Promise<void> {
    // A Buffer is sent with no Content-Type, as many scripts send it.
    const body = Buffer.from(JSON.stringify({ status, detail }));
    if ((await this.#call('status-report', body)) === undefined)
      throw new Error('The Device is gone');
  }

  /** Undefined for a 404. */
  async #call(path: string, body?: Buffer): Promise<string | undefined> {
    const { url, signal } = this.#network;
    const serial = encodeURIComponent(this.#device.record.serial);
    const response = await fetch(`${url}/provisioning/${path}?serial=${serial}`, {
      method: body ? 'PUT' : 'GET',
      headers: this.#token ? { authorization: `Bearer ${this.#token}` } : {},
      body,
      signal,
    });
    const text = await response.text();
    if (response.status === 404) return undefined;
    if (!response.ok) throw new Error(text);
    return text;
  }
}
