import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import { unescape } from 'node:querystring';
import { text } from 'node:stream/consumers';
import type { SharedServer } from '../network/switch-ports.ts';
import type { Identity, KeyPair } from '../storage/identity.ts';
import { refuseLogin, type Login } from '../switch/login.ts';
import type { SimulatedSwitch } from '../switch/switch.ts';
import { onSwitchClock } from './observations.ts';
import { errorReply, SILENCE, type Reply } from './reply.ts';
import { route } from './routes.ts';

// Longer than any probe interval, so that a fleet at rest costs no handshakes.
const KEEP_ALIVE_MS = 180_000;

/** One HTTPS server for the fleet, and a second for switches with an untrusted certificate. */
export function createRestconfServer(
  identity: Identity,
  switchAt: (port: number) => SimulatedSwitch | undefined,
): SharedServer {
  const respond = (request: IncomingMessage, response: ServerResponse, sent: string): void => {
    const device = switchAt(request.socket.localPort ?? 0);
    if (!device) {
      response.destroy();
      return;
    }
    const reply = answer(device, identity, request, parseJson(sent));
    if (reply === SILENCE) return;
    const { status, body } = reply;
    response.statusCode = status;
    response.setHeader('date', onSwitchClock(device, Date.now()).toUTCString());
    if (status === 401) response.setHeader('www-authenticate', 'Basic realm="restconf"');
    if (body) response.setHeader('content-type', 'application/yang-data+json');
    response.end(body && JSON.stringify(body));
  };
  const handle: RequestListener = (request, response) => {
    text(request).then(
      (sent) => respond(request, response, sent),
      () => response.destroy(),
    );
  };
  const serverWith = (pair: KeyPair): Server =>
    createServer({ ...pair, keepAliveTimeout: KEEP_ALIVE_MS }, handle);
  const servers = {
    trusted: serverWith(identity.server),
    untrusted: serverWith(identity.untrustedServer),
  };
  const tlsProfile = (device: SimulatedSwitch): keyof typeof servers =>
    device.has('untrusted-certificate') ? 'untrusted' : 'trusted';
  return {
    tlsProfile,
    accept: (socket, device) => void servers[tlsProfile(device)].emit('connection', socket),
  };
}

function answer(
  device: SimulatedSwitch,
  login: Login,
  request: IncomingMessage,
  body: unknown,
): Reply {
  const refusal = refuseLogin(device, login, basicLogin(request));
  if (refusal) {
    return errorReply(refusal.kind === 'forbidden' ? 403 : 401, 'access-denied', refusal.message);
  }
  const [path = ''] = (request.url ?? '').split('?');
  return route(device, request.method ?? '', unescape(path), body);
}

function parseJson(sent: string): unknown {
  try {
    return sent ? JSON.parse(sent) : undefined;
  } catch {
    return undefined;
  }
}

function basicLogin(request: IncomingMessage): Login {
  const [, encoded = ''] = /^Basic (.+)$/i.exec(request.headers.authorization ?? '') ?? [];
  const [username = '', ...rest] = Buffer.from(encoded, 'base64').toString().split(':');
  return { username, password: rest.join(':') };
}
