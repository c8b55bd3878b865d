#!/usr/bin/env node
import { existsSync } from 'node:fs';

const main = new URL('../build/cli/main.js', import.meta.url);
if (existsSync(main)) {
  await import(main.href);
} else {
  console.error('error: Switchyard is not built. Run npm ci.');
  process.exitCode = 1;
}
