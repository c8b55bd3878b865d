import { styleText } from 'node:util';

export type Style = Parameters<typeof styleText>[0];
export type Paint = (style: Style, text: string) => string;

export const withColour: Paint = (style, text) => styleText(style, text, { validateStream: false });
export const withoutColour: Paint = (_, text) => text;

/** What a renderer needs to know of its output. */
export interface Terminal {
  readonly paint: Paint;
  /** Infinite in a pipe, where nothing is wrapped or cut, so that grep finds it. */
  readonly width: number;
}

export const PIPE: Terminal = { paint: withoutColour, width: Infinity };

export function canRedraw(output: NodeJS.WriteStream): boolean {
  return output.isTTY && process.env.TERM !== 'dumb';
}

/** `hasColors` honours NO_COLOR and TERM. */
export function terminalOf(output: NodeJS.WriteStream): Terminal {
  if (!output.isTTY) return PIPE;
  return {
    paint: output.hasColors() ? withColour : withoutColour,
    width: Math.max(40, output.columns || 80),
  };
}
