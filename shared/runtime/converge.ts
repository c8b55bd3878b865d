import type { Context } from './context.ts';
import type { ListCache } from './list-cache.ts';
import { isStale, View } from './view.ts';
import type { Write } from './writes.ts';

const MAX_ROUNDS = 100;
const MAX_CONFLICTS = 20;

/** Reads through the view and returns the next writes. None means that the work is done for now. */
export type Step = (view: View) => Promise<Write[]>;

type Source = Pick<Context, 'client' | 'checkpoint'> & { readonly cache?: ListCache };

/** Repeats a step until it wants nothing more. After a conflict, everything is read again. */
export async function converge(source: Source, step: Step): Promise<void> {
  await convergedView(source, step);
}

/** The same, giving what the last round saw. */
export async function convergedView(source: Source, step: Step): Promise<View> {
  const open = (): View => new View(source.client, source.checkpoint, source.cache);
  let view = open();
  let conflicts = 0;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    try {
      const writes = await step(view);
      if (writes.length === 0) return view;
      await view.apply(writes);
    } catch (error) {
      if (!isStale(error) || ++conflicts > MAX_CONFLICTS) throw error;
      view = open();
    }
  }
  throw new Error(`The decision still wants writes after ${MAX_ROUNDS} rounds.`);
}
