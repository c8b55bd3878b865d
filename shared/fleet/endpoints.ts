import { X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import { latest } from '../caching/memoize.ts';
import { Blocked } from '../conditions/blocked.ts';
import { driverOf } from '../devices/drivers/index.ts';
import type { Endpoint, SecretPasswords } from '../devices/endpoint.ts';
import type { Access } from '../devices/session.ts';
import { secrets, type Secret } from '../kube/kinds.ts';
import type { CiscoDevice } from '../resources/cisco-device.ts';
import { LABEL } from '../resources/names.ts';
import type { Context } from '../runtime/context.ts';
import type { Settings } from '../runtime/settings.ts';
import type { View } from '../runtime/view.ts';

export const IMAGE_SOURCE_PURPOSE = 'software-image-source';

/** Reads a Secret of the device's namespace. */
export type SecretReader = (name: string) => Promise<Secret | undefined>;

export function secretsOf(view: View, { namespace }: Context): SecretReader {
  return (name) => view.get(secrets, { namespace, name });
}

export interface SecretData {
  readonly secret: Secret;
  optional(key: string): string | undefined;
  required(key: string): string;
}

export async function openSecret(read: SecretReader, name: string): Promise<SecretData> {
  const secret = await read(name);
  if (!secret)
    throw new Blocked(
      'SecretMissing',
      `Secret ${name} does not exist. Create it in the device's namespace.`,
    );
  // A value made from a file or with echo ends in a newline that nobody meant.
  const optional = (key: string): string | undefined =>
    Buffer.from(secret.data?.[key] ?? '', 'base64')
      .toString()
      .replace(/\r?\n$/, '') || undefined;
  const required = (key: string): string => {
    const value = optional(key);
    if (!value) throw new Blocked('SecretInvalid', `Secret ${name} has no key "${key}". Add it.`);
    return value;
  };
  return { secret, optional, required };
}

export function passwordsIn(data: SecretData): SecretPasswords {
  const { name, uid, resourceVersion } = data.secret.metadata;
  const [password, previous] = [data.required('password'), data.optional('previousPassword')];
  return {
    password,
    previousPassword: previous === password ? undefined : previous,
    secret: { name, revision: `${uid}/${resourceVersion}` },
  };
}

/** Each session asks, and a fleet mostly shares one CA. */
const parseCertificate = latest((pem) => new X509Certificate(pem));

export function authorityIn(data: SecretData, key = 'ca.crt'): string {
  const ca = data.required(key);
  try {
    parseCertificate(ca);
  } catch {
    throw new Blocked(
      'SecretInvalid',
      `${key} in Secret ${data.secret.metadata.name} is not a PEM certificate. Replace it.`,
    );
  }
  return ca;
}

/** An image server's Secret names the one host that it is for, and no switch is that host. */
export function asSwitchLogin(data: SecretData): SecretData {
  const { name, labels } = data.secret.metadata;
  if (labels?.[LABEL.secretPurpose] !== IMAGE_SOURCE_PURPOSE) return data;
  throw new Blocked(
    'SecretInvalid',
    `Secret ${name} is labelled for an image source, so no switch is sent it. Name the switch's own login.`,
  );
}

function clientCertificateIn(data: SecretData): { cert?: string; key?: string } {
  if (!data.optional('tls.crt') && !data.optional('tls.key')) return {};
  const pair = { cert: data.required('tls.crt'), key: data.required('tls.key') };
  try {
    createSecureContext(pair);
  } catch {
    throw new Blocked(
      'SecretInvalid',
      `tls.crt and tls.key in Secret ${data.secret.metadata.name} are not a PEM certificate and its key. Replace them.`,
    );
  }
  return pair;
}

export function secretNamesOf({ spec }: CiscoDevice): string[] {
  const references = [spec.credentialSecretRef, spec.tls?.caSecretRef, spec.gnoi?.tls?.secretRef];
  return [...new Set(references.flatMap((reference) => reference?.name ?? []))];
}

async function loginOf({ spec }: CiscoDevice, read: SecretReader): Promise<Omit<Endpoint, 'port'>> {
  if (!spec.credentialSecretRef)
    throw new Blocked(
      'CredentialsMissing',
      'Set spec.credentialSecretRef to a Secret with the key "password".',
    );
  if (!spec.tls)
    throw new Blocked(
      'TlsRequired',
      'spec.tls is not set, so the switch is not sent the password. Set spec.tls.enabled to true, with spec.tls.caSecretRef or spec.tls.fingerprints, or to false to send it in plain text.',
    );
  const login = asSwitchLogin(await openSecret(read, spec.credentialSecretRef.name));
  return { address: spec.address, username: spec.username, ...passwordsIn(login) };
}

async function deviceTrust({ spec }: CiscoDevice, read: SecretReader): Promise<Endpoint['tls']> {
  const { caSecretRef, serverName, fingerprints } = spec.tls ?? {};
  const ca = caSecretRef && authorityIn(await openSecret(read, caSecretRef.name));
  return { ca, serverName, fingerprints };
}

export function restconfPortOf({ spec }: CiscoDevice): number {
  return spec.port ?? (spec.tls?.enabled ? 443 : 80);
}

export async function restconfEndpoint(device: CiscoDevice, read: SecretReader): Promise<Endpoint> {
  const { tls } = device.spec;
  const port = restconfPortOf(device);
  const login = await loginOf(device, read);
  if (!tls?.enabled) return { ...login, port };
  const trust = await deviceTrust(device, read);
  return { ...login, port, tls: { ...trust, insecureSkipVerify: tls.insecureSkipVerify } };
}

const usesRestconf = (device: CiscoDevice): boolean =>
  driverOf(device).preparation.ports.restconf !== undefined;

/** Without RESTCONF, `spec.tls` can only mean gRPC, so no default of the installation overrides it. */
const defaultsToPlainText = (device: CiscoDevice, { insecure }: Settings['gnoi']): boolean =>
  insecure && usesRestconf(device);

async function gnoiTls(
  device: CiscoDevice,
  read: SecretReader,
  defaults: Settings['gnoi'],
): Promise<Endpoint['tls']> {
  const { tls, gnoi } = device.spec;
  if (gnoi?.tls?.secretRef) {
    const data = await openSecret(read, gnoi.tls.secretRef.name);
    const { fingerprints, serverName } = tls ?? {};
    const trust = fingerprints ? { fingerprints } : { ca: authorityIn(data), serverName };
    return { ...trust, ...clientCertificateIn(data) };
  }
  // A pin outranks an installation's default of plain text.
  if (gnoi?.transportSecurity === 'tls' || tls?.fingerprints) return deviceTrust(device, read);
  if (!tls?.enabled || defaultsToPlainText(device, defaults)) return undefined;
  return { ...(await deviceTrust(device, read)), insecureSkipVerify: tls.insecureSkipVerify };
}

function grpcPortOf(device: CiscoDevice, defaults: Settings['gnoi']): number {
  const { port, tls, gnoi } = device.spec;
  const isSecure =
    (gnoi?.tls?.secretRef ?? tls?.fingerprints) !== undefined ||
    gnoi?.transportSecurity === 'tls' ||
    (tls?.enabled === true && !defaultsToPlainText(device, defaults));
  const own = gnoi?.port ?? (usesRestconf(device) ? undefined : port);
  return own ?? defaults.port ?? (isSecure ? 9339 : 50052);
}

/** The port on which the device's driver identifies the switch. */
export function identityPortOf(device: CiscoDevice, { gnoi }: Settings): number {
  return usesRestconf(device) ? restconfPortOf(device) : grpcPortOf(device, gnoi);
}

export function accessTo(device: CiscoDevice, read: SecretReader, { gnoi }: Settings): Access {
  return {
    restconf: () => restconfEndpoint(device, read),
    async grpc() {
      const login = await loginOf(device, read);
      const tls = await gnoiTls(device, read, gnoi);
      return { ...login, tls, port: grpcPortOf(device, gnoi) };
    },
  };
}
