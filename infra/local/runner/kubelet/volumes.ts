import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { resourcePath, type KubeClient } from '../../../../shared/kube/client.ts';
import { configMaps, secrets, serviceAccounts, type Pod } from '../../../../shared/kube/kinds.ts';
import type { Container, PodSpec } from '../kinds.ts';
import { Problem } from '../problem.ts';
import { podField, unsupported } from './fields.ts';
import type { Mounts } from './paths.ts';

type Volume = NonNullable<PodSpec['volumes']>[number];
type Source = NonNullable<NonNullable<Volume['projected']>['sources']>[number];
type ObjectSource = NonNullable<Source['secret']>;
type TokenSource = NonNullable<Source['serviceAccountToken']>;
type File = [path: string, content: Buffer | string];

const ROOT_CA = 'kube-root-ca.crt';
const RENEW_AT_SHARE_OF_LIFETIME = 0.8;

/** One Pod's volumes, as folders. Everything is read as the node, so the Node authorizer applies. */
export class Volumes {
  readonly #dir: string;
  readonly #client: KubeClient;
  readonly #caCertificate: string;
  readonly #tokens = new Map<string, { token: string; renewAt: number }>();
  readonly #written = new Map<string, Set<string>>();

  constructor(dir: string, client: KubeClient, caCertificate: string) {
    this.#dir = dir;
    this.#client = client;
    this.#caCertificate = caCertificate;
  }

  mountsOf(container: Container): Mounts {
    return Object.fromEntries(
      (container.volumeMounts ?? []).map(({ mountPath, name, subPath = '' }) => [
        mountPath,
        join(this.#dir, name, subPath),
      ]),
    );
  }

  /** Brings the files up to date, and renews tokens that are due. */
  async sync(pod: Pod): Promise<void> {
    const volumes = await Promise.all(
      (pod.spec?.volumes ?? []).map(async (volume) => {
        const files = await Promise.all(sourcesOf(volume).map((from) => this.#read(pod, from)));
        return { name: volume.name, files: files.flat() };
      }),
    );
    for (const { name, files } of volumes) this.#write(join(this.#dir, name), files);
  }

  #write(folder: string, files: File[]): void {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const draft = join(this.#dir, '.draft');
    for (const [path, content] of files) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(draft, content, { mode: 0o600 });
      renameSync(draft, join(folder, path));
    }
    const paths = new Set(files.map(([path]) => path));
    for (const path of this.#written.get(folder) ?? []) {
      if (!paths.has(path)) rmSync(join(folder, path), { force: true });
    }
    this.#written.set(folder, paths);
  }

  async #read(pod: Pod, source: Source): Promise<File[]> {
    const { serviceAccountToken, downwardAPI, secret, configMap } = source;
    const { namespace } = pod.metadata;
    if (serviceAccountToken) {
      return [[serviceAccountToken.path, await this.#token(pod, serviceAccountToken)]];
    }
    if (downwardAPI) {
      return (downwardAPI.items ?? []).map(({ path, fieldRef }) => [
        path,
        podField(pod, fieldRef?.fieldPath),
      ]);
    }
    if (secret) {
      const found = await this.#client.get(secrets, { namespace, name: secret.name ?? '' });
      return select('Secret', secret, found && decode(found.data));
    }
    // A new namespace gets this ConfigMap only after a while.
    if (configMap?.name === ROOT_CA) {
      return select('ConfigMap', configMap, { 'ca.crt': this.#caCertificate });
    }
    if (configMap) {
      const found = await this.#client.get(configMaps, { namespace, name: configMap.name ?? '' });
      return select(
        'ConfigMap',
        configMap,
        found && { ...found.data, ...decode(found.binaryData) },
      );
    }
    throw unsupported(`projecting ${Object.keys(source).join()}`);
  }

  async #token({ metadata, spec }: Pod, source: TokenSource): Promise<string> {
    const { audience, expirationSeconds = 3600 } = source;
    const cacheKey = JSON.stringify([audience, expirationSeconds]);
    const cached = this.#tokens.get(cacheKey);
    if (cached && Date.now() < cached.renewAt) return cached.token;

    const { namespace, name, uid } = metadata;
    const account = { namespace, name: spec?.serviceAccountName ?? 'default' };
    const { status } = await this.#client.call<{ status: { token: string } }>({
      method: 'POST',
      path: resourcePath(serviceAccounts, account, 'token'),
      body: {
        apiVersion: 'authentication.k8s.io/v1',
        kind: 'TokenRequest',
        spec: {
          audiences: audience ? [audience] : undefined,
          expirationSeconds,
          boundObjectRef: { apiVersion: 'v1', kind: 'Pod', name, uid },
        },
      },
    });
    const renewAt = Date.now() + expirationSeconds * 1000 * RENEW_AT_SHARE_OF_LIFETIME;
    this.#tokens.set(cacheKey, { token: status.token, renewAt });
    return status.token;
  }
}

function sourcesOf({ name, ...volume }: Volume): Source[] {
  const { projected, secret, configMap, downwardAPI, emptyDir } = volume;
  if (projected) return projected.sources ?? [];
  if (secret) return [{ secret: { ...secret, name: secret.secretName } }];
  if (configMap) return [{ configMap }];
  if (downwardAPI) return [{ downwardAPI }];
  if (emptyDir) return [];
  throw unsupported(`the ${Object.keys(volume).join()} volume "${name}"`);
}

function decode(data: Record<string, string> = {}): Record<string, Buffer> {
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, Buffer.from(value, 'base64')]),
  );
}

function select(kind: string, source: ObjectSource, data?: Record<string, File[1]>): File[] {
  const { name = '', items, optional } = source;
  const missing = (what: string): File[] => {
    if (optional) return [];
    throw new Problem('ContainerCreating', `${what} does not exist. Create it.`);
  };
  if (!data) return missing(`${kind} "${name}"`);
  if (!items) return Object.entries(data);
  return items.flatMap(({ key, path }): File[] => {
    const content = data[key];
    return content === undefined ? missing(`Key "${key}" of ${kind} "${name}"`) : [[path, content]];
  });
}
