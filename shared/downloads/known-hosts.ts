import { createHmac } from 'node:crypto';

export interface HostKey {
  readonly type: string;
  /** In SSH wire format. */
  readonly key: Buffer;
}

/** The keys that an OpenSSH known_hosts file trusts for a host. Certificates are not supported. */
export function trustedKeys(knownHosts: string, host: string, port: number): HostKey[] {
  const name = (port === 22 ? host : `[${host}]:${port}`).toLowerCase();
  const entries = knownHosts.split('\n').flatMap((line) => {
    const fields = line.trim().split(/\s+/);
    const marker = fields[0]?.startsWith('@') ? fields.shift() : undefined;
    const [hosts, type, key] = fields;
    if (!hosts || !type || !key || hosts.startsWith('#') || !covers(hosts, name)) return [];
    return [{ marker, type, key: Buffer.from(key, 'base64') }];
  });
  const revoked = entries.filter(({ marker }) => marker === '@revoked');
  return entries
    .filter(({ marker, key }) => !marker && !revoked.some((entry) => entry.key.equals(key)))
    .map(({ type, key }) => ({ type, key }));
}

function covers(hosts: string, name: string): boolean {
  if (hosts.startsWith('|1|')) {
    const [salt = '', hash] = hosts.slice(3).split('|');
    return createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64') === hash;
  }
  const matching = hosts
    .toLowerCase()
    .split(',')
    .filter((pattern) => matchesWildcards(pattern.replace(/^!/, ''), name));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith('!'));
}

/** Tracks every position reached, since a regular expression with many stars can take for ever. */
function matchesWildcards(pattern: string, name: string): boolean {
  let positions = [0];
  for (const symbol of pattern) {
    const [earliest] = positions;
    if (earliest === undefined) return false;
    positions =
      symbol === '*'
        ? Array.from({ length: name.length - earliest + 1 }, (_, offset) => earliest + offset)
        : positions
            .filter((at) => at < name.length && (symbol === '?' || symbol === name[at]))
            .map((at) => at + 1);
  }
  return positions.includes(name.length);
}
