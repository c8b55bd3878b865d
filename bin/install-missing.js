// Runs before anything is installed, and perhaps on too old a Node, so it uses little of either.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('..', import.meta.url));
const BUILD_STAMP = join(ROOT, 'build', '.built');
const SOURCES = ['shared', 'events', 'functions', 'infra', 'cli', 'package-lock.json'];

function readJson(...path) {
  return JSON.parse(readFileSync(join(ROOT, ...path), 'utf8'));
}

function fail(message) {
  console.error(`error: ${message}`);
  process.exit(1);
}

/** A newer Node will probably do, so it is only warned of. */
function checkNode() {
  const [, oldest, tooNew] = /^>=(\S+) <(\S+)$/.exec(readJson('package.json').engines.node);
  const { node } = process.versions;
  const isBefore = (version) => node.localeCompare(version, 'en', { numeric: true }) < 0;
  const needs = `Switchyard needs Node ${oldest} to ${tooNew - 1}, and this is ${node}.`;
  if (isBefore(oldest)) fail(`${needs} Install a newer one.`);
  if (!isBefore(tooNew)) console.error(`warning: ${needs} Trying anyway.`);
}

/** npm records what it installed when it has finished, whoever ran it. */
function isInstalled() {
  if (!existsSync(join(ROOT, 'node_modules', '.package-lock.json'))) return false;
  const installed = readJson('node_modules', '.package-lock.json').packages;
  return Object.entries(readJson('package-lock.json').packages).every(([path, locked]) => {
    if (path === '') return true;
    // Optional packages include those of other platforms.
    return installed[path] ? installed[path].version === locked.version : locked.optional;
  });
}

/** Folders count too, since a deletion changes nothing else. */
function changedSince(time, path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return false;
  if (stats.mtimeMs > time) return true;
  return (
    stats.isDirectory() && readdirSync(path).some((name) => changedSince(time, join(path, name)))
  );
}

function isBuilt() {
  if (!existsSync(BUILD_STAMP)) return false;
  const builtAt = statSync(BUILD_STAMP).mtimeMs;
  return !SOURCES.some((source) => changedSince(builtAt, join(ROOT, source)));
}

function npm(doing, args) {
  console.log(`${doing}...`);
  const { status, error } = spawnSync('npm', args, { cwd: ROOT, stdio: 'inherit' });
  if (error) fail(`Cannot run npm (${error.message}). Put it on PATH.`);
  if (status !== 0) fail(`npm ${args.join(' ')} failed. Mend what it says above, and try again.`);
}

checkNode();
// npm passes this flag, in the middle of an installation and at every `npx switchyard`.
if (!process.argv.includes('--build-only') && !isInstalled()) {
  const flags = ['--include=dev', '--no-audit', '--no-fund', '--loglevel=error'];
  npm('Installing the npm packages and building', ['ci', ...flags]);
}
if (!isBuilt()) npm('Building', ['run', '--silent', 'build']);
