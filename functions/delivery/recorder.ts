import { deadLetterRecord } from '../../shared/dead-letters/record.ts';
import { configMaps } from '../../shared/kube/kinds.ts';
import { formatKey } from '../../shared/kube/objects.ts';
import type { Context } from '../../shared/runtime/context.ts';
import { converge } from '../../shared/runtime/converge.ts';
import { KeyedQueue } from '../../shared/runtime/keyed-queue.ts';
import { update } from '../../shared/runtime/writes.ts';
import { withLetters, type Undelivered } from './decide.ts';

/** Each call resolves once its letter is stored. A burst shares one write. */
export function recorder(
  context: Pick<Context, 'client' | 'settings'>,
): (undelivered: Undelivered) => Promise<void> {
  const key = deadLetterRecord(context.settings);
  const waiting: Undelivered[] = [];
  const store = (letters: Undelivered[]): Promise<void> =>
    converge(context, async (view) => {
      const record = await view.get(configMaps, key);
      if (!record)
        throw new Error(`ConfigMap ${formatKey(key)} is missing. Apply the manifests again.`);
      // A second round would count again the letters that have left the latest.
      await view.apply(update(configMaps, record, withLetters(record, letters)));
      return [];
    });
  const queue = new KeyedQueue(() => store(waiting.splice(0)), 1);
  return (undelivered) => {
    waiting.push(undelivered);
    return queue.run(key.name);
  };
}
