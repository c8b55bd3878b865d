import iconv from 'iconv-lite';
import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { quote, visible } from './wording.ts';

const MAX_MEBIBYTES = 10;
export const MAX_BYTES = MAX_MEBIBYTES * 1024 * 1024;

/** How a zip archive (.xlsx, .ods) and an OLE file (.xls) begin. */
const WORKBOOK = /^(504b0304|d0cf11e0)/;
const UTF8_SEQUENCE = /[\xc2-\xf4][\x80-\xbf]/;
const SAVE_AS_CSV = 'Save the sheet as CSV, and import that.';

const READ_FAILURES: Record<string, string> = {
  ENOENT: 'There is no such file. Check the path.',
  EISDIR: 'It is a folder. Name the file.',
  EACCES: 'You may not read it. Check its permissions.',
};

/** `-` is standard input. A pipe has no size to ask for, so the limit is checked while reading. */
export async function readBytes(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    const stream: AsyncIterable<Buffer> = path === '-' ? process.stdin : createReadStream(path);
    for await (const chunk of stream) {
      size += chunk.length;
      if (size > MAX_BYTES) throw new Error(`It is larger than ${MAX_MEBIBYTES} MiB. Split it.`);
      chunks.push(chunk);
    }
  } catch (cause) {
    const { code = '', message } = cause as NodeJS.ErrnoException;
    throw new Error(visible(`Cannot read ${path}. ${READ_FAILURES[code] ?? message}`), { cause });
  }
  return Buffer.concat(chunks);
}

/** The file's text, with LF line ends. */
export function decode(bytes: Buffer, encoding?: string): string {
  if (WORKBOOK.test(bytes.toString('hex', 0, 4)))
    throw new Error(`The file is a workbook. ${SAVE_AS_CSV}`);
  const text = encoding === undefined ? decodeUnknown(bytes) : decodeAs(bytes, encoding);
  if (text.includes('\0\0')) throw new Error(`The file is not text. ${SAVE_AS_CSV}`);
  // Python's csv module doubles the CR on Windows, unless told not to.
  return text.replace(/\r{1,2}\n|\r/g, '\n');
}

function decodeAs(bytes: Buffer, encoding: string): string {
  const unknown = `${quote(encoding)} is not an encoding. Give one such as windows-1250.`;
  if (!iconv.encodingExists(encoding)) throw new Error(unknown);
  return iconv.decode(bytes, encoding);
}

function decodeUnknown(bytes: Buffer): string {
  // With or without a BOM: every other byte of a heading in UTF-16 is zero.
  const start = bytes.subarray(0, 1024);
  if (start.filter((byte) => byte === 0).length > start.length / 8)
    return iconv.decode(bytes, 'utf-16');
  if (isUtf8(bytes)) return iconv.decode(bytes, 'utf-8');
  const raw = bytes.toString('latin1');
  if (!UTF8_SEQUENCE.test(raw)) return iconv.decode(bytes, 'windows-1252');
  // By line, since a file that was joined from two would otherwise spell one site in two ways.
  return raw.replace(/[\x80-\xff][^\r\n]*/g, (rest) => {
    const part = Buffer.from(rest, 'latin1');
    return iconv.decode(part, isUtf8(part) ? 'utf-8' : 'windows-1252');
  });
}

/** What the text was, if it is UTF-8 that some program has read as Windows-1252. */
export function ungarbled(text: string): string | undefined {
  if (!/[ÂÃÄÅâ]/.test(text)) return undefined;
  const bytes = iconv.encode(text, 'windows-1252');
  return isUtf8(bytes) ? bytes.toString() : undefined;
}
