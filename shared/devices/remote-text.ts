const MAX_LENGTH = 256;

/** Makes text from a switch or server fit for status: one short line, without the given secret. */
export function printable(text: string, secret?: string): string {
  const line = (secret ? text.replaceAll(secret, '[redacted]') : text)
    .replace(/[\p{Cc}\p{Cf}\p{Cs}\s]+/gu, ' ')
    .trim();
  if (line.length <= MAX_LENGTH) return line;
  return `${line.slice(0, MAX_LENGTH - 1).replace(/\p{Cs}$/u, '')}…`;
}

/** The peer's own words as an aside for the middle of a sentence, or nothing if it gave none. */
export function quoted(text: string, secret?: string): string {
  const line = printable(text, secret);
  return line ? ` ("${line}")` : '';
}
