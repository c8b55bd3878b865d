const MAX_QUOTED = 80;

/** Spells out whatever a terminal would act on or hide. */
export function visible(text: string): string {
  return text.replace(
    /[\p{C}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`,
  );
}

export function quote(text: string): string {
  return `"${visible(text.slice(0, MAX_QUOTED))}${text.length > MAX_QUOTED ? '…' : ''}"`;
}

/** As a spreadsheet names it: A to Z, then AA. */
export function columnLetters(column: number): string {
  const before = column >= 26 ? columnLetters(Math.floor(column / 26) - 1) : '';
  return before + String.fromCharCode(65 + (column % 26));
}
