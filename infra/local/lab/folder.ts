import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Draft } from '../../../shared/kube/objects.ts';
import type { CiscoDevice } from '../../../shared/resources/cisco-device.ts';
import type { Image } from '../simulator/simulator.ts';
import type { LabSwitch } from './fleet.ts';

/** lab.json: what scripts need to drive a lab. */
export interface LabDescription {
  readonly kubectl: string;
  readonly systemNamespace: string;
  readonly deviceNamespace: string;
  readonly appNamespace: string;
  readonly policy: string;
  readonly ledger: string;
  readonly brokerUrl: string;
  readonly simulatorUrl: string;
  readonly image: Image;
  readonly devices: readonly { name: string; serial: string; manifest: Draft<CiscoDevice> }[];
}

/** What a lab remembers of earlier runs, so that a resume undoes nothing that a person did. */
export interface LabMemory {
  readonly version: 1;
  readonly fleet: readonly LabSwitch[];
  /** The configuration file as it was given. */
  readonly config: unknown;
  /** A digest of the manifests that were last applied. */
  readonly applied: string;
  /** How many of the switches, from the first, were ever given a CiscoDevice. */
  readonly enrolled: number;
}

const MEMORY_FILE = 'lab-memory.json';

export async function recall(dir: string): Promise<LabMemory | undefined> {
  try {
    return JSON.parse(await readFile(join(dir, MEMORY_FILE), 'utf8')) as LabMemory;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new Error(`Cannot read ${join(dir, MEMORY_FILE)}. Remove it, or choose another folder.`, {
      cause: error,
    });
  }
}

export async function record(
  dir: string,
  memory: LabMemory,
  description: LabDescription,
): Promise<void> {
  await writeFile(join(dir, MEMORY_FILE), JSON.stringify(memory));
  await writeFile(join(dir, 'lab.json'), `${JSON.stringify(description, undefined, 2)}\n`);
}
