import stringWidth from 'string-width';
import { getBorderCharacters, table } from 'table';

/** Aligns cells as kubectl does. They may hold colour, so the caller makes them printable. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  if (rows.length === 0) return [];
  const text = table(rows, {
    border: getBorderCharacters('void'),
    columnDefault: { paddingLeft: 0, paddingRight: 3 },
    drawHorizontalLine: () => false,
  });
  return text.split('\n', rows.length).map((line) => line.trimEnd());
}

/** Breaks printable text at spaces. A longer word stays whole, so that a hash can be copied. */
export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const longer = `${lines.at(-1) ?? ''} ${word}`;
    if (lines.length > 0 && stringWidth(longer) <= width) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines;
}

export function clip(text: string, width: number): string {
  if (stringWidth(text) <= width) return text;
  let kept = text.slice(0, Math.max(0, width - 1));
  while (kept && stringWidth(kept) >= width) kept = kept.slice(0, -1);
  return `${kept.replace(/\p{Cs}$/u, '')}…`;
}

export const indent = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

/** Joins the blocks that have lines, with an empty line between them. */
export function paragraphs(...blocks: (readonly string[])[]): string {
  return blocks
    .filter((block) => block.length > 0)
    .map((block) => block.join('\n'))
    .join('\n\n');
}
