/** What is deeper could be stored, but no longer copied or written out. */
export const MAX_DEPTH = 64;

/** Undefined for text that is not JSON, or that nests too deep. */
export function parseJson(text: unknown): unknown {
  let value: unknown;
  try {
    value = JSON.parse(String(text));
  } catch {
    return undefined;
  }
  return fitsDepth(value, MAX_DEPTH) ? value : undefined;
}

export function fitsDepth(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return true;
  return levels > 0 && Object.values(value).every((item) => fitsDepth(item, levels - 1));
}
