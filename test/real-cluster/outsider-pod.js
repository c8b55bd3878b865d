// Runs in a Pod, and stands for all that is not Switchyard: a subscriber, and the simulator's host.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { request as requestOverTls } from 'node:https';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';

const received = { '/configured': [], '/plain': [] };
const subscriber = { isDown: false, refused: 0 };

async function startSimulator({ bundle, switches, timings }) {
  const options = { stateDir: '/work/state', protoDir: '/app/protos', switches, timings };
  writeFileSync('/work/simulator.mjs', bundle);
  writeFileSync('/work/options.json', JSON.stringify(options));
  const child = spawn(process.execPath, ['/work/simulator.mjs', '/work/options.json'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const [line] = await once(createInterface(child.stdout), 'line');
  return JSON.parse(line);
}

/** Simulated switches call only their own machine, so this stands for the DNS and TLS of their network. */
async function startRelay({ gateway, host }) {
  const relay = createServer((request, response) => {
    const options = {
      path: request.url,
      method: request.method,
      headers: { ...request.headers, host },
      rejectUnauthorized: false,
    };
    const onward = requestOverTls(gateway, options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    request.pipe(onward.on('error', () => response.destroy()));
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${relay.address().port}`;
}

async function call({ url, ...init }) {
  const response = await globalThis.fetch(url, init);
  return { status: response.status, text: await response.text() };
}

const commands = {
  '/simulator': startSimulator,
  '/relay': startRelay,
  '/call': call,
  '/subscriber': (change) => Object.assign(subscriber, change),
  '/received': () => received,
};

function eventOf({ headers }, body) {
  const attributes = Object.entries(headers).filter(([name]) => name.startsWith('ce-'));
  if (attributes.length === 0) return body;
  const named = attributes.map(([name, value]) => [name.slice(3), value]);
  return { ...Object.fromEntries(named), data: body };
}

async function answer(request, response) {
  const { url } = request;
  const body = await json(request);
  if (url in commands) return response.end(JSON.stringify(await commands[url](body)));
  if (subscriber.isDown) {
    subscriber.refused++;
    return response.writeHead(503).end();
  }
  received[url].push(eventOf(request, body));
  return response.writeHead(204).end();
}

createServer((request, response) =>
  answer(request, response).catch((error) => response.writeHead(502).end(String(error))),
).listen(8080);
