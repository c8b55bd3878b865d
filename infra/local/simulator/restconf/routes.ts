import type { Subtree } from '../switch/faults.ts';
import type { SimulatedSwitch } from '../switch/switch.ts';
import { OBSERVATIONS } from './observations.ts';

export interface Reply {
  status: number;
  body?: object;
}

interface Route {
  method: string;
  answer(device: SimulatedSwitch): Reply;
}

const NOT_FOUND = errorReply(404, 'invalid-value', 'No data exists at this path');

const ROUTES = new Map<string, Route>([
  ...Object.entries(OBSERVATIONS).map(([subtree, { module, path }]): [string, Route] => [
    `/restconf/data/${module}:${path}`,
    { method: 'GET', answer: (device) => observe(device, subtree as Subtree) },
  ]),
  ['/restconf/operations/cisco-ia:save-config', { method: 'POST', answer: saveConfig }],
]);

/** Answers a request that has passed the login check. `path` is already decoded. */
export function route(device: SimulatedSwitch, method: string, path: string): Reply {
  const found = ROUTES.get(path.replace(/\/$/, ''));
  if (!found) return NOT_FOUND;
  if (found.method === method) return found.answer(device);
  return errorReply(405, 'operation-not-supported', `Use ${found.method}`);
}

export function errorReply(status: number, tag: string, message: string): Reply {
  const error = { 'error-type': 'application', 'error-tag': tag, 'error-message': message };
  return { status, body: { 'ietf-restconf:errors': { error: [error] } } };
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
