import express, { type ErrorRequestHandler, type Express } from 'express';
import { z } from 'zod';
import type { CabledNetwork } from '../cabling/network.ts';
import { configurationOf } from '../gnmi/models.ts';
import { configurationError } from '../gnmi/rules.ts';
import { isNode, type Node } from '../gnmi/tree.ts';
import { nameImage, type Image, type ImageName } from '../images/catalog.ts';
import { MAX_IMAGE_BYTES, MIN_IMAGE_BYTES } from '../images/format.ts';
import { IMAGE_FAULTS, isImageFault, type ImageFault } from '../images/server.ts';
import { MAX_DEPTH, parseJson } from '../json.ts';
import type { Dhcp } from '../provisioning/dhcp.ts';
import { isOnThisMachine } from '../provisioning/script.ts';
import type { AaaServer } from '../switch/aaa.ts';
import { createFactoryCertificate } from '../switch/factory-certificate.ts';
import { appliesTo } from '../switch/fault-scope.ts';
import { isFault, KNOWN_FAULTS } from '../switch/faults.ts';
import type { TimelineEntry } from '../switch/record.ts';
import type { SimulatedSwitch } from '../switch/switch.ts';
import { DEFAULT_TIMINGS, timingOverridesSchema, type Timings } from '../switch/timings.ts';
import { IMAGE_FAMILIES } from '../switch/versions.ts';
import { cablingRoutes } from './cabling.ts';
import { consoleRoutes } from './console.ts';
import { loginRoutes } from './logins.ts';
import { memberRoutes } from './members.ts';
import { parseBody, RequestError } from './request.ts';
import { detailsOf, summarize } from './summaries.ts';

export interface Controls {
  switches: ReadonlyMap<string, SimulatedSwitch>;
  aaa: AaaServer;
  dhcp: Dhcp;
  network: CabledNetwork;
  timeline: readonly TimelineEntry[];
  imageBytes: number;
  describeImage(name: ImageName): Promise<Image>;
  setImageFaults(faults: ImageFault[]): void;
  setTimings(timings: Partial<Timings>): Promise<Timings>;
}

const MAX_BODY_BYTES = 64 * 1024;

export function createControlApi(controls: Controls): Express {
  const find = (name: string): SimulatedSwitch => {
    const device = controls.switches.get(name);
    if (device) return device;
    throw new RequestError(404, `No switch is named ${name}. GET /devices lists them.`);
  };

  const app = express();
  app.use(cablingRoutes(controls.network, new Set(controls.switches.keys())));
  // Any content type, so that a bare `curl -d` works.
  app.use(express.text({ type: () => true, limit: MAX_BODY_BYTES }));
  app.get('/devices', (_request, response) => {
    response.json([...controls.switches.values()].map(summarize));
  });
  app.get('/devices/:name', (request, response) => {
    response.json(detailsOf(find(request.params.name)));
  });
  app.use(loginRoutes(controls.aaa, find), memberRoutes(find));
  app.use(consoleRoutes(controls.aaa.username, find));
  app.get('/timeline', (_request, response) => {
    response.json(controls.timeline);
  });
  app.get('/devices/:name/faults', (request, response) => {
    response.json(find(request.params.name).record.faults);
  });
  app.put('/devices/:name/faults', async (request, response) => {
    const device = find(request.params.name);
    const faults = parseFaults(request.body, isFault, KNOWN_FAULTS);
    const foreign = faults.find((fault) => !appliesTo(device.record, fault));
    if (foreign)
      throw new RequestError(
        400,
        `${foreign} does not apply to a switch of the kind ${device.record.kind}. Set it on an IOS-XE switch.`,
      );
    if (faults.includes('factory-certificate')) await createFactoryCertificate(device.record);
    device.record.enteredLines = undefined;
    await device.setFaults(faults);
    response.json(device.record.faults);
  });
  app.put('/devices/:name/timings', async (request, response) => {
    const device = find(request.params.name);
    await device.setTimings(parseTimings(request.body));
    response.json(device.timings);
  });
  app.get('/devices/:name/configuration', (request, response) => {
    response.json(configurationOf(find(request.params.name)));
  });
  app.put('/devices/:name/configuration', (request, response) => {
    const device = find(request.params.name);
    const tree = parseJson(request.body);
    const problem = isNode(tree)
      ? configurationError(tree)
      : `The body is not a JSON object of at most ${MAX_DEPTH} levels`;
    if (problem) throw new RequestError(400, `${problem}. Send what GET gives, with your edits.`);
    device.record.configuration = tree as Node;
    device.saveConfig();
    response.json(tree);
  });
  app.put('/dhcp', (request, response) => {
    const url = z
      .object({ url: z.string().refine(isOnThisMachine) })
      .safeParse(parseJson(request.body)).data?.url;
    if (!url) throw new RequestError(400, 'Send {"url": URL}, with a URL on loopback.');
    controls.dhcp.offer(url);
    response.json({ url });
  });
  app.put('/timings', async (request, response) => {
    response.json(await controls.setTimings(parseTimings(request.body)));
  });
  app.put('/images/faults', (request, response) => {
    const faults = parseFaults(request.body, isImageFault, Object.keys(IMAGE_FAULTS));
    controls.setImageFaults(faults);
    response.json(faults);
  });
  app.get('/images/:version', async (request, response) => {
    const bytes = Number(request.query.bytes ?? controls.imageBytes);
    const name = nameImage(request.params.version, bytes, request.query.family);
    if (!name) {
      throw new RequestError(
        400,
        `Name a version such as 17.15.04, with bytes from ${MIN_IMAGE_BYTES} to ${MAX_IMAGE_BYTES}, and a family from: ${IMAGE_FAMILIES.join(', ')}.`,
      );
    }
    response.json(await controls.describeImage(name));
  });
  app.use(() => {
    throw new RequestError(404, 'No such route. docs/reference/simulator.md lists them.');
  });
  app.use(reportError);
  return app;
}

function parseFaults<T>(
  body: unknown,
  isKnown: (name: unknown) => name is T,
  known: string[],
): T[] {
  const refuse = (problem: string): RequestError =>
    new RequestError(400, `${problem}. Send a JSON list of names from: ${known.join(', ')}.`);
  const names = parseJson(body);
  if (!Array.isArray(names)) throw refuse('The body is not a JSON list');
  if (names.every(isKnown)) return names;
  throw refuse(`Unknown fault ${JSON.stringify(names.find((name) => !isKnown(name)))}`);
}

function parseTimings(body: unknown): Partial<Timings> {
  const keys = Object.keys(DEFAULT_TIMINGS).join(', ');
  const expected = `a JSON object of milliseconds, with keys from: ${keys}`;
  return parseBody(timingOverridesSchema, body, expected);
}

const reportError: ErrorRequestHandler = (
  error: Error & { status?: number; limit?: number },
  _request,
  response,
  next,
) => {
  if (response.headersSent) next(error);
  else if (error.status === 413)
    response.status(413).json({ error: `A body may hold at most ${error.limit} bytes.` });
  else response.status(error.status ?? 500).json({ error: error.message });
};
