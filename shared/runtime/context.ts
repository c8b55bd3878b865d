import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino, type Logger } from 'pino';
import { KubeClient } from '../kube/client.ts';
import { inClusterConnection } from '../kube/connection.ts';
import type { ObjectKey } from '../kube/objects.ts';
import { readSettings, requiredVariable, type Settings } from './settings.ts';
import { traceFields } from './trace.ts';

export const POD_INFO_VARIABLE = 'POD_INFO_DIR';

export interface PodIdentity {
  readonly name: string;
  readonly uid: string;
}

/** What a running function has to work with. */
export interface Context {
  readonly client: KubeClient;
  readonly settings: Settings;
  readonly namespace: string;
  readonly pod: PodIdentity;
  /** Absent for workers, which may read nothing in the system namespace. */
  readonly checkpoint?: ObjectKey;
  readonly log: Logger;
  /** Aborts when the Pod is told to stop. */
  readonly stopping: AbortSignal;
}

export function createContext(name: string): Context {
  const { env } = process;
  const settings = readSettings(env);
  const podInfo = (file: string): string =>
    readFileSync(join(requiredVariable(env, POD_INFO_VARIABLE), file), 'utf8').trim();
  const namespace = podInfo('namespace');
  const stop = new AbortController();
  for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => stop.abort());
  return {
    client: new KubeClient(inClusterConnection(env), `switchyard-${name}`),
    settings,
    namespace,
    pod: { name: podInfo('name'), uid: podInfo('uid') },
    checkpoint: namespace === settings.systemNamespace ? settings.checkpoint : undefined,
    log: pino({
      name,
      base: undefined,
      mixin: traceFields,
      level: env.LOG_LEVEL ?? 'info',
      timestamp: pino.stdTimeFunctions.isoTime,
    }),
    stopping: stop.signal,
  };
}
