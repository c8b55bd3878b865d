import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import ssh2, { type AuthContext, type ParsedKey, type SFTPWrapper } from 'ssh2';

export interface SftpServerOptions {
  /** Contents by absolute path. */
  files: Record<string, Uint8Array>;
  /** Sees each read. Returns the most bytes to answer with, or a way to misbehave. */
  onRead?: (offset: number) => number | 'stall' | 'cut' | undefined;
}

export type SftpServer = Awaited<ReturnType<typeof startSftpServer>>;

const { STATUS_CODE } = ssh2.utils.sftp;
const USERNAME = 'images';
const PASSWORD = 'sftp-test-password';

/** A read-only SFTP server on loopback, which takes one user by password or by key. */
export async function startSftpServer(options: SftpServerOptions) {
  const hostKey = generateSshKey();
  const userKey = generateSshKey();
  const sockets = new Set<Socket>();
  const seen = { connections: 0, logins: 0 };
  const cut = () => sockets.forEach((socket) => socket.destroy());
  const ssh = new ssh2.Server({ hostKeys: [hostKey.privateKey] }, (client) => {
    client.on('error', () => undefined);
    client.on('authentication', (context) => {
      seen.logins += 1;
      if (isAuthorized(context, userKey.parsed)) context.accept();
      else context.reject(['password', 'publickey']);
    });
    client.on('session', (accept) => {
      accept().on('sftp', (acceptSftp) => serveFiles(acceptSftp(), options, cut));
    });
  });
  const listener = createServer({ noDelay: true }, (socket) => {
    seen.connections += 1;
    sockets.add(socket.on('close', () => sockets.delete(socket)));
    ssh.injectSocket(socket);
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const { port } = listener.address() as AddressInfo;
  return {
    port,
    /** `sftp://127.0.0.1:PORT`, to which a file's path is added. */
    origin: `sftp://127.0.0.1:${port}`,
    username: USERNAME,
    password: PASSWORD,
    privateKey: userKey.privateKey,
    /** The type and key, as they follow the host in known_hosts. */
    hostKey: hostKey.publicKey,
    knownHosts: `[127.0.0.1]:${port} ${hostKey.publicKey}\n`,
    seen,
    openConnections: () => sockets.size,
    async close() {
      cut();
      await once(listener.close(), 'close');
    },
  };
}

export function generateSshKey() {
  const privateKey = generateKeyPairSync('ec', { namedCurve: 'P-256' })
    .privateKey.export({ type: 'sec1', format: 'pem' })
    .toString();
  const parsed = ssh2.utils.parseKey(privateKey) as ParsedKey;
  const publicKey = `${parsed.type} ${parsed.getPublicSSH().toString('base64')}`;
  return { privateKey, publicKey, parsed };
}

function isAuthorized(context: AuthContext, key: ParsedKey) {
  if (context.username !== USERNAME) return false;
  if (context.method === 'password') return context.password === PASSWORD;
  if (context.method !== 'publickey' || !context.key.data.equals(key.getPublicSSH())) return false;
  // Without a signature, the client only asks whether this key would do.
  if (!context.signature) return true;
  const verdict: unknown = key.verify(context.blob!, context.signature, context.hashAlgo);
  return verdict === true;
}

function serveFiles(sftp: SFTPWrapper, { files, onRead }: SftpServerOptions, cut: () => void) {
  sftp.on('OPEN', (id, path) => {
    if (Object.hasOwn(files, path)) sftp.handle(id, Buffer.from(path));
    else sftp.status(id, STATUS_CODE.NO_SUCH_FILE);
  });
  sftp.on('FSTAT', (id, handle) => {
    const size = files[handle.toString()]!.length;
    sftp.attrs(id, { size, mode: 0o100444, uid: 0, gid: 0, atime: 0, mtime: 0 });
  });
  sftp.on('READ', (id, handle, offset, length) => {
    const limit = onRead?.(offset) ?? length;
    if (limit === 'cut') cut();
    if (typeof limit === 'string') return;
    const data = files[handle.toString()]!.subarray(offset, offset + Math.min(length, limit));
    if (data.length > 0) sftp.data(id, Buffer.from(data));
    else sftp.status(id, STATUS_CODE.EOF);
  });
  sftp.on('CLOSE', (id) => sftp.status(id, STATUS_CODE.OK));
}
