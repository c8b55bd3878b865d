import { generateKeyPairSync } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { z } from 'zod';
import type { Connection } from '../../../shared/kube/connection.ts';
import { createAuthority, issueCertificate, type KeyPair } from '../pki/authority.ts';
import { readIfPresent, writePrivateFile, type Layout } from './files.ts';

const keyPair = z.object({ cert: z.string(), key: z.string() });
const storedAuthorities = z.object({
  cluster: keyPair,
  /** Apart from the cluster's, or any user's certificate would open etcd. */
  etcd: keyPair,
  tokenSigningKey: z.string(),
});

export type Authorities = z.infer<typeof storedAuthorities>;

export interface Identity {
  readonly user: string;
  readonly groups?: readonly string[];
}

/** Paths of a server's PEM files. */
export interface TlsFiles {
  readonly ca: string;
  readonly cert: string;
  readonly key: string;
}

export interface ServerFiles {
  readonly etcd: TlsFiles;
  readonly apiServer: TlsFiles;
  readonly tokenSigningKey: string;
}

/** Kept across runs, so that kubeconfigs and tokens stay valid. */
export async function loadAuthorities(layout: Layout): Promise<Authorities> {
  const stored = await readIfPresent(layout.authorities);
  if (stored !== undefined) return parseAuthorities(stored, layout.authorities);

  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const authorities = {
    cluster: await createAuthority('switchyard-lab'),
    etcd: await createAuthority('switchyard-lab-etcd'),
    tokenSigningKey: privateKey.export({ type: 'sec1', format: 'pem' }).toString(),
  };
  await writePrivateFile(layout.authorities, JSON.stringify(authorities));
  return authorities;
}

function parseAuthorities(stored: string, path: string): Authorities {
  try {
    return storedAuthorities.parse(JSON.parse(stored));
  } catch {
    // The parser's own message may quote a key.
    throw new Error(`${path} is damaged. Delete it to get new keys; the lab keeps its data.`);
  }
}

export async function writeServerFiles(
  layout: Layout,
  authorities: Authorities,
): Promise<ServerFiles> {
  await mkdir(layout.credentials, { recursive: true });
  const write = (name: string, content: string): Promise<string> =>
    writePrivateFile(join(layout.credentials, name), content);
  const issue = async (name: string, ca: KeyPair, usage: 'server' | 'both'): Promise<TlsFiles> => {
    const hosts = ['127.0.0.1', 'localhost'];
    const { cert, key } = await issueCertificate(ca, { commonName: name, hosts, usage });
    return {
      ca: await write(`${name}-ca.crt`, ca.cert),
      cert: await write(`${name}.crt`, cert),
      key: await write(`${name}.key`, key),
    };
  };
  return {
    etcd: await issue('etcd', authorities.etcd, 'both'),
    apiServer: await issue('kube-apiserver', authorities.cluster, 'server'),
    tokenSigningKey: await write('token-signing.key', authorities.tokenSigningKey),
  };
}

export async function certificateConnection(
  server: string,
  authority: KeyPair,
  identity: Identity,
): Promise<Connection> {
  const tls = { ca: authority.cert, ...(await clientCertificate(authority, identity)) };
  return { server, tls, headers: () => Promise.resolve({}) };
}

export async function renderKubeconfig(
  server: string,
  authority: KeyPair,
  identity: Identity,
): Promise<string> {
  const { cert, key } = await clientCertificate(authority, identity);
  const name = 'switchyard-lab';
  const user = { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) };
  return stringify(
    {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name, cluster: { server, 'certificate-authority-data': btoa(authority.cert) } }],
      users: [{ name: identity.user, user }],
      contexts: [{ name, context: { cluster: name, user: identity.user } }],
      'current-context': name,
    },
    { lineWidth: 0 },
  );
}

function clientCertificate(authority: KeyPair, { user, groups }: Identity): Promise<KeyPair> {
  return issueCertificate(authority, { commonName: user, organizations: groups, usage: 'client' });
}
