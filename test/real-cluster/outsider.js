// Runs in a Pod, and stands for all that is not Switchyard: a subscriber, and the simulator's host.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';

const received = { '/configured': [], '/plain': [] };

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

async function post({ url, event }) {
  const headers = { 'content-type': 'application/cloudevents+json' };
  const response = await globalThis.fetch(url, {
    method: 'POST',
    headers,
    body: JSON.stringify(event),
  });
  return response.status;
}

createServer(async (request, response) => {
  const { method, url, headers } = request;
  const body = method === 'POST' ? await json(request) : undefined;
  if (url === '/simulator') return response.end(JSON.stringify(await startSimulator(body)));
  if (url === '/post') return response.end(JSON.stringify(await post(body)));
  if (!body) return response.end(JSON.stringify(received));
  const attributes = Object.entries(headers).filter(([name]) => name.startsWith('ce-'));
  const event = attributes.length
    ? {
        ...Object.fromEntries(attributes.map(([name, value]) => [name.slice(3), value])),
        data: body,
      }
    : body;
  received[url].push(event);
  return response.writeHead(204).end();
}).listen(8080);
