import { connect } from 'node:net';
import type { ReceivedEvent } from '../../shared/cloudevents/receive.ts';
import type { Upgrade } from '../../shared/resources/upgrade.ts';
import { hintedVersion } from '../../shared/runtime/echoes.ts';

/** A whole look comes this often all the same, to notice a deadline or a new address. */
const WHOLE_LOOK_MS = 9000;
const KNOCK_TIMEOUT_MS = 900;

interface Port {
  readonly host: string;
  readonly port: number;
}

function accepts(address: Port): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ ...address, timeout: KNOCK_TIMEOUT_MS });
    const end = (accepted: boolean): void => {
      socket.destroy();
      resolve(accepted);
    };
    socket.on('connect', () => end(true));
    for (const failure of ['error', 'timeout']) socket.on(failure, () => end(false));
  });
}

/** Lets frequent polls of a rebooting switch knock at its port, in place of five reads each. */
export class Silences {
  /** By the UID of the upgrade. */
  readonly #known = new Map<string, Port & { readonly version: bigint }>();

  /** A whole look at this version of the upgrade has found its switch silent. */
  note({ metadata }: Upgrade, address: Port): void {
    const silence = { ...address, version: BigInt(metadata.resourceVersion) };
    this.#known.set(metadata.uid, silence);
    setTimeout(() => {
      if (this.#known.get(metadata.uid) === silence) this.#known.delete(metadata.uid);
    }, WHOLE_LOOK_MS).unref();
  }

  /** Whether the event is a poll of an unchanged upgrade, whose switch still takes no connection. */
  async answers(event: Pick<ReceivedEvent, 'id'>): Promise<boolean> {
    const hint = hintedVersion(event);
    const silence = hint?.change === 'due' ? this.#known.get(hint.uid) : undefined;
    if (!silence || silence.version !== hint?.version) return false;
    return !(await accepts(silence));
  }
}
