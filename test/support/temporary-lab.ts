import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { startLab, type Lab, type LabOptions } from '../../infra/local/lab/lab.ts';

export type TemporaryLabOptions = Omit<LabOptions, 'dir' | 'apiServerFlags'> & {
  config?: object;
  /** May write what the flags name into the lab's folder. */
  apiServerFlags?: (dir: string) => Promise<string[]>;
};

/** A lab whose folder goes when it stops, unless SWITCHYARD_KEEP_LAB is set. */
export async function startTemporaryLab({ config, ...options }: TemporaryLabOptions): Promise<Lab> {
  const dir = await mkdtemp(join(tmpdir(), 'switchyard-test-'));
  const remove = async () => {
    if (process.env.SWITCHYARD_KEEP_LAB) console.error(`The lab is kept in ${dir}`);
    else await rm(dir, { recursive: true, force: true });
  };
  try {
    const configFile = config && join(dir, 'given.yaml');
    if (configFile) await writeFile(configFile, stringify(config));
    const apiServerFlags = await options.apiServerFlags?.(dir);
    const lab = await startLab({ ...options, apiServerFlags, configFile, dir });
    return { ...lab, stop: () => lab.stop().then(remove) };
  } catch (error) {
    await remove();
    throw error;
  }
}
