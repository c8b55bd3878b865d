import type { Subtree } from '../switch/faults.ts';
import type { SimulatedSwitch } from '../switch/switch.ts';
import { routeAppHosting } from './app-hosting.ts';
import { OBSERVATIONS } from './observations.ts';
import { errorReply, NOT_FOUND, type Reply } from './reply.ts';

interface Route {
  method: string;
  answer(device: SimulatedSwitch): Reply;
}

const ROUTES = new Map<string, Route>([
  ...Object.entries(OBSERVATIONS).map(([subtree, { module, path }]): [string, Route] => [
    `/restconf/data/${module}:${path}`,
    { method: 'GET', answer: (device) => observe(device, subtree as Subtree) },
  ]),
  ['/restconf/operations/cisco-ia:save-config', { method: 'POST', answer: saveConfig }],
]);

/** Answers a request that has passed the login check. `path` is already decoded. */
export function route(
  device: SimulatedSwitch,
  method: string,
  path: string,
  body?: unknown,
): Reply {
  const hosting = routeAppHosting(device, `${method} ${path}`, body);
  if (hosting && method !== 'GET') void device.advance();
  if (hosting) return hosting;
  const found = ROUTES.get(path.replace(/\/$/, ''));
  if (!found) return NOT_FOUND;
  if (found.method === method) return found.answer(device);
  return errorReply(405, 'operation-not-supported', `Use ${found.method}`);
}

function observe(device: SimulatedSwitch, subtree: Subtree): Reply {
  if (device.has(`absent:${subtree}:404`)) return NOT_FOUND;
  if (device.has(`absent:${subtree}:204`)) return { status: 204 };
  const observation = OBSERVATIONS[subtree];
  const node = `${observation.module}:${observation.path.replace(/.*\//, '')}`;
  const value = observation.read(device);
  const emptied = device.has(`absent:${subtree}:empty`);
  return { status: 200, body: { [node]: emptied ? withoutLists(value) : value } };
}

function withoutLists(value: object): object {
  if (Array.isArray(value)) return value.map(withoutLists);
  return Object.fromEntries(Object.entries(value).filter(([, child]) => !Array.isArray(child)));
}

function saveConfig(device: SimulatedSwitch): Reply {
  if (device.has('save-config-fails')) {
    return errorReply(500, 'operation-failed', 'The configuration could not be written');
  }
  device.saveConfig();
  return { status: 200, body: { 'cisco-ia:output': { result: 'Save running-config successful' } } };
}
