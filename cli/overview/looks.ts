import { UNDER_WAY, type SwitchState } from '../campaign/view.ts';

/** A switch's health and its part in any campaign, as one word. The most urgent come first. */
export const FLEET_STATES = [
  'failed',
  'down',
  ...UNDER_WAY,
  'enrolling',
  'ready',
  'unmanaged',
] as const;

export type FleetState = (typeof FLEET_STATES)[number];
export type State = FleetState | SwitchState;
export type Tone = 'bad' | 'stuck' | 'away' | 'busy' | 'held' | 'idle' | 'good';

/** The terminal and the page share these. Colour only repeats the mark and the word. */
export const LOOKS: Readonly<Record<State, { readonly mark: string; readonly tone: Tone }>> = {
  failed: { mark: '✗', tone: 'bad' },
  down: { mark: '▼', tone: 'bad' },
  blocked: { mark: '!', tone: 'stuck' },
  rebooting: { mark: '↻', tone: 'away' },
  checking: { mark: '?', tone: 'away' },
  draining: { mark: '→', tone: 'busy' },
  copying: { mark: '↓', tone: 'busy' },
  soaking: { mark: '≈', tone: 'good' },
  staged: { mark: '◆', tone: 'held' },
  waiting: { mark: '○', tone: 'idle' },
  enrolling: { mark: '+', tone: 'idle' },
  ready: { mark: '✓', tone: 'good' },
  upgraded: { mark: '✓', tone: 'good' },
  skipped: { mark: '»', tone: 'idle' },
  cancelled: { mark: '–', tone: 'idle' },
  unmanaged: { mark: '–', tone: 'idle' },
};

export function needsAttention(state: State): boolean {
  return state === 'failed' || state === 'down' || state === 'blocked';
}
