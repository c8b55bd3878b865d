import { join } from 'node:path';
import type { Settings } from '../../../shared/runtime/settings.ts';
import { startControlPlane, type ControlPlane } from '../control-plane/control-plane.ts';
import type { Programs } from '../programs/programs.ts';

const NAMES = ['amsterdam', 'berlin'];

export interface LabSite {
  readonly name: string;
  readonly plane: ControlPlane;
}

export interface LabSites {
  readonly started: Promise<LabSite[]>;
  stop(): Promise<void>;
}

/** With the sites module, two more clusters, empty and unregistered. They start beside the rest. */
export function startSites(dir: string, programs: Programs, { modules }: Settings): LabSites {
  const starts = (modules.sites ? NAMES : []).map(async (name) => ({
    name,
    plane: await startControlPlane({ dir: join(dir, 'sites', name), programs }),
  }));
  const started = Promise.all(starts);
  // A failure is thrown where the lab waits for them.
  started.catch(() => undefined);
  return {
    started,
    async stop() {
      await Promise.allSettled(starts.map(async (start) => (await start).plane.stop()));
    },
  };
}
