import { mkdir, writeFile } from 'node:fs/promises';
import { REFERENCE_DIR, referencePages } from './reference.ts';

await mkdir(REFERENCE_DIR, { recursive: true });
for (const [path, text] of await referencePages()) await writeFile(path, text);
