export interface ImageReference {
  readonly registry: string;
  readonly repository: string;
  readonly tag?: string;
  readonly digest?: string;
}

/** Where a name without a host lives. */
export const DEFAULT_REGISTRY = 'docker.io';

const LONGEST_REFERENCE = 512;
const HOST = /^([a-z\d]([a-z\d.-]*[a-z\d])?|\[[\da-f:]+\])(:\d{1,5})?$/i;
const PATH_PART = /^[a-z\d]+(([._]|__|-+)[a-z\d]+)*$/;
const PARTS = /^(?<name>[^@]+?)(:(?<tag>\w[\w.-]{0,127}))?(@(?<digest>sha256:[\da-f]{64}))?$/;

function tryParse(text: string): ImageReference | undefined {
  if (text.length > LONGEST_REFERENCE) return undefined;
  const { name = '', tag, digest } = PARTS.exec(text)?.groups ?? {};
  const [first = '', ...rest] = name.split('/');
  const hasHost = rest.length > 0 && (/[.:]/.test(first) || first === 'localhost');
  const registry = hasHost ? first : DEFAULT_REGISTRY;
  const path = hasHost ? rest : [first, ...rest];
  if (!HOST.test(registry) || !path.every((part) => PATH_PART.test(part))) return undefined;
  // The pattern also lets through a port past 65535, and digits that are no address.
  if (!URL.canParse(`https://${registry}`)) return undefined;
  if (registry === DEFAULT_REGISTRY && path.length === 1) path.unshift('library');
  const repository = path.join('/');
  // Knative's webhook refuses any other length.
  return repository.length >= 2 && repository.length <= 255
    ? { registry, repository, tag, digest }
    : undefined;
}

export function isImageReference(text: string): boolean {
  return tryParse(text) !== undefined;
}

/** Reads a name as a container runtime would. */
export function parseImageReference(text: string): ImageReference {
  const reference = tryParse(text);
  if (reference) return reference;
  if (text.length > LONGEST_REFERENCE)
    throw new Error(`An image reference has at most ${LONGEST_REFERENCE} characters. Shorten it.`);
  throw new Error(
    `${JSON.stringify(text)} is no image reference. Write REGISTRY/NAME:TAG, with the name in lower case.`,
  );
}

export function formatImageReference({
  registry,
  repository,
  tag,
  digest,
}: ImageReference): string {
  return `${registry}/${repository}${tag ? `:${tag}` : ''}${digest ? `@${digest}` : ''}`;
}
