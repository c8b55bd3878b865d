// The baseline of a transfer: download, hash and stream, with no check of anything else.
import grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import { Buffer } from 'node:buffer';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { get } from 'node:https';
import { pipeline } from 'node:stream/promises';

const { port, ca, username, password, image, chunkBytes } = JSON.parse(process.env.TRANSFER);
const proto = new URL('../../protos/gnoi/os.proto', import.meta.url).pathname;
const { OS } = grpc.loadPackageDefinition(loadSync(proto)).gnoi.os;
const tls = grpc.credentials.createSsl(Buffer.from(ca));
const client = new OS(`localhost:${port}`, tls, {
  'grpc.enable_http_proxy': 0,
  'grpc.enable_retries': 0,
});
const call = client.Install(grpc.Metadata.fromHttp2Headers({ username, password }));

call.write({ transferRequest: { version: image.version } });
await once(call, 'data');
const [download] = await once(get(image.url, { ca }), 'response');
const hash = createHash('sha256');

async function* messages() {
  let pieces = [];
  let bytes = 0;
  for await (const piece of download) {
    hash.update(piece);
    pieces.push(piece);
    bytes += piece.length;
    if (bytes < chunkBytes) continue;
    yield { transferContent: Buffer.concat(pieces) };
    [pieces, bytes] = [[], 0];
  }
  yield { transferContent: Buffer.concat(pieces) };
  yield { transferEnd: {} };
}

let validated = false;
call.on('data', (reply) => (validated ||= Boolean(reply.validated)));
await Promise.all([pipeline(messages, call), once(call, 'end')]);
process.exit(validated && hash.digest('hex') === image.sha256 ? 0 : 1);
