import { readFile } from 'node:fs/promises';
import { checkOptions } from './options.ts';
import { startSimulator } from './simulator.ts';

async function main(optionsFile: string | undefined): Promise<void> {
  if (!optionsFile) throw new Error('Pass the path of a JSON file of simulator options.');
  const stopRequested = new Promise<void>((resolve) => {
    process.on('SIGTERM', resolve).on('SIGINT', resolve);
    // Standard input closes when the parent dies, however it dies.
    process.stdin.on('end', resolve).on('error', resolve).resume();
  });
  const simulator = await startSimulator(checkOptions(await readOptions(optionsFile)));
  process.stdout.write(`${JSON.stringify(simulator.description)}\n`);
  await stopRequested;
  await simulator.stop();
}

async function readOptions(file: string): Promise<unknown> {
  try {
    return JSON.parse(await readFile(file, 'utf8'));
  } catch (cause) {
    throw new Error(`Cannot read JSON options from ${file}: ${String(cause)}`, { cause });
  }
}

main(process.argv[2])
  .catch((error: unknown) => {
    process.stderr.write(`${error instanceof Error ? error.message : String(error)}\n`);
    process.exitCode = 1;
  })
  .finally(() => process.stdin.destroy());
