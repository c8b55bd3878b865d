import { posix } from 'node:path';
import { type Functions, takes } from './signature.ts';

const clean = (path: string): string => posix.normalize(path).replace(/(?<=.)\/$/s, '');

/** These work on the text of a path, and touch no file. */
export const pathFunctions: Functions = {
  clean: takes(['string'], clean),
  base: takes(['string'], (path) => posix.basename(path) || (path ? '/' : '.')),
  dir: takes(['string'], (path) => clean(path.slice(0, path.lastIndexOf('/') + 1))),
  ext: takes(['string'], (path) => {
    const dot = path.lastIndexOf('.');
    return dot > path.lastIndexOf('/') ? path.slice(dot) : '';
  }),
  isAbs: takes(['string'], (path) => path.startsWith('/')),
};
