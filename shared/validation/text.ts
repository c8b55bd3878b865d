/** UTF-8, or the UTF-16 in which Windows PowerShell redirects output. */
export function decodeText(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  return new TextDecoder(encoding ?? 'utf-8').decode(bytes);
}
