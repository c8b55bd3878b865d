import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describeExit, startProcess, type Child } from '../processes/start-process.ts';
import { FILE_NAMES, type Program, type Programs } from '../programs/programs.ts';

/**
 * By default a fifth of the API server's time goes to collecting garbage. The others have so little
 * to do that waking a second thread costs more than it gains.
 */
function goTuning(program: Program): NodeJS.ProcessEnv {
  return { GOGC: '400', ...(program !== 'apiServer' && { GOMAXPROCS: '1' }) };
}

export interface Component {
  readonly program: Program;
  readonly args: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  /** Throws until the component serves. */
  readonly probe?: () => Promise<unknown>;
}

const PROBE_INTERVAL_MS = 200;
const START_TIMEOUT_MS = 180_000;
const ETCD_GRACE_MS = 1500;

/** Runs the control plane's processes, and tells a death from a stop. */
export class Supervisor {
  /** Resolves if a component that had started ends unasked. */
  readonly failed: Promise<Error>;
  readonly #programs: Programs;
  readonly #logs: string;
  readonly #children = new Map<Program, Child>();
  readonly #dismissed = new WeakSet<Child>();
  #fail: (error: Error) => void = () => undefined;
  #closed = false;

  constructor(programs: Programs, logs: string) {
    this.#programs = programs;
    this.#logs = logs;
    this.failed = new Promise((resolve) => (this.#fail = resolve));
  }

  async start({ program, args, env, probe }: Component): Promise<void> {
    if (this.#closed) throw new Error('The control plane has been stopped.');
    const name = FILE_NAMES[program];
    const child = startProcess({
      name,
      command: this.#programs[program],
      args,
      // The user's ETCD_* and proxy variables would override our flags. PATH serves wrappers.
      env: { PATH: process.env.PATH, HOME: process.env.HOME, ...goTuning(program), ...env },
      logFile: join(this.#logs, `${name}.log`),
    });
    this.#children.set(program, child);
    try {
      if (probe) await untilServing(child, probe);
    } catch (error) {
      await child.kill();
      throw error;
    }
    void child.exited.then((exit) => {
      if (!this.#dismissed.has(child)) this.#fail(child.failure(describeExit(exit)));
    });
  }

  /** Only etcd has state to save. Asked politely, the API server waits a minute for its watches. */
  async stop(program: Program): Promise<void> {
    const child = this.#children.get(program);
    if (!child) return;
    this.#dismissed.add(child);
    await (program === 'etcd' ? child.stop(ETCD_GRACE_MS) : child.kill());
  }

  async close(): Promise<void> {
    this.#closed = true;
    const clients = [...this.#children.keys()].filter((program) => program !== 'etcd');
    await Promise.all(clients.map((program) => this.stop(program)));
    await this.stop('etcd');
  }
}

async function untilServing(child: Child, probe: () => Promise<unknown>): Promise<void> {
  const deadline = performance.now() + START_TIMEOUT_MS;
  for (;;) {
    try {
      await probe();
      return;
    } catch (error) {
      if (performance.now() > deadline) {
        throw child.failure(`was not ready after ${START_TIMEOUT_MS / 1000} s (${String(error)})`);
      }
    }
    const exit = await Promise.race([child.exited, sleep(PROBE_INTERVAL_MS)]);
    if (exit) throw child.failure(`${describeExit(exit)} while starting`);
  }
}
