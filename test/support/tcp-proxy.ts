import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';

export interface TcpProxy {
  readonly port: number;
  /** The proxy's address as an HTTPS URL, to use in place of an API server's. */
  readonly url: string;
  /** How many connections it has accepted in all. */
  readonly connections: number;
  readonly openConnections: number;
  /** How often its clients have begun to send after a second of silence. */
  readonly bursts: number;
  /** Open connections go silent for good, without closing. New ones work. */
  stall(): void;
  /** Resets the open connections. New ones work. */
  cut(): void;
  /** Resets each open connection when its client next writes, as a host that restarted does. */
  cutOnNextWrite(): void;
  /** While true, new connections are reset at once. */
  refuse(refusing: boolean): void;
  /** While true, new connections are accepted and never answered. */
  hang(hanging: boolean): void;
  close(): Promise<void>;
}

/** Forwards to a loopback port, given as a number or in a URL. */
export async function startTcpProxy(target: number | string): Promise<TcpProxy> {
  const targetPort = typeof target === 'number' ? target : Number(new URL(target).port);
  const upstreams = new Map<Socket, Socket>();
  const stalled = new WeakSet<Socket>();
  let connections = 0;
  let bursts = 0;
  let sentAt = -Infinity;
  let refusing = false;
  let hanging = false;

  const server = createServer({ noDelay: true }, (client) => {
    connections++;
    client.on('error', () => undefined);
    if (refusing) {
      client.resetAndDestroy();
      return;
    }
    const upstream = connect({ port: targetPort, host: '127.0.0.1', noDelay: true });
    upstreams.set(client, upstream);
    upstream.on('error', () => {
      if (!stalled.has(client)) client.destroy();
    });
    client.on('close', () => {
      upstreams.delete(client);
      upstream.destroy();
    });
    if (hanging) client.resume();
    else client.pipe(upstream).pipe(client);
    client.on('data', () => {
      if (performance.now() - sentAt > 1000) bursts++;
      sentAt = performance.now();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;

  const stall = () => {
    for (const [client, upstream] of upstreams) {
      stalled.add(client);
      client.unpipe(upstream).resume();
      upstream.unpipe(client).resume();
    }
  };
  return {
    port,
    url: `https://127.0.0.1:${port}`,
    get connections() {
      return connections;
    },
    get openConnections() {
      return upstreams.size;
    },
    get bursts() {
      return bursts;
    },
    stall,
    cut() {
      for (const client of upstreams.keys()) reset(client);
    },
    cutOnNextWrite() {
      stall();
      for (const client of upstreams.keys()) client.once('data', () => reset(client));
    },
    refuse(value) {
      refusing = value;
    },
    hang(value) {
      hanging = value;
    },
    async close() {
      for (const client of upstreams.keys()) client.destroy();
      await new Promise((resolve) => server.close(resolve));
    },
  };
}

/** A socket that is already closing cannot be reset. */
function reset(socket: Socket) {
  if (socket.writableEnded) socket.destroy();
  else socket.resetAndDestroy();
}
