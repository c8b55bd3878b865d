import { fileURLToPath } from 'node:url';

/** Every bundle lies two folders deep, as this file does, so one path serves source and build. */
export const PACKAGE_ROOT = fileURLToPath(new URL('../../', import.meta.url));
