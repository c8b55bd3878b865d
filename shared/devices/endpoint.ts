import { isIPv6 } from 'node:net';

/** Where one management service of a switch listens, and how to log in to it. */
export interface Endpoint {
  /** An IPv4 address, an IPv6 address without brackets, or a name. */
  address: string;
  port: number;
  /** For messages about gRPC. Defaults to gNOI. */
  protocol?: 'gNMI';
  username: string;
  password: string;
  /** PEM throughout. Absent means plaintext; without `ca`, the system's roots are trusted. */
  tls?: { ca?: string; cert?: string; key?: string; insecureSkipVerify?: boolean };
}

export function hostAndPort({ address, port }: Pick<Endpoint, 'address' | 'port'>): string {
  return isIPv6(address) ? `[${address}]:${port}` : `${address}:${port}`;
}
