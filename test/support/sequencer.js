import { readFileSync } from 'node:fs';

/** Whole labs go first, and unit tests last, so that no worker is left alone with a long suite. */
function rankOf({ path, context }) {
  if (context.config.displayName.name === 'unit') return 2;
  return /\b(useLab|useCli|startLab|runChaos)\(/.test(readFileSync(path, 'utf8')) ? 0 : 1;
}

export default class Sequencer {
  sort(tests) {
    return tests.toSorted((a, b) => rankOf(a) - rankOf(b) || a.path.localeCompare(b.path));
  }

  cacheResults() {}
}
