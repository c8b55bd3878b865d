import { LOOKS } from '../overview/looks.ts';
import { clip } from '../terminal/layout.ts';
import { printable } from '../terminal/printable.ts';
import { bar, styleOf } from '../terminal/states.ts';
import type { Paint, Style } from '../terminal/style.ts';
import type { Board, SwitchState, Tile } from './board.ts';
import { WORKLOAD } from './workload.ts';

const INDENT = '  ';
const WIDTH = 76;
const COLUMN = WIDTH / 4;
const BAR = 36;
const REPLICA = '●';

/** Before its campaign the demo keeps the marks quiet, so that a tick means upgraded. */
function lookOf(state: SwitchState): { mark: string; style: Style } {
  if (state === 'enrolling') return { mark: '·', style: 'dim' };
  if (state === 'enrolled') return { mark: '○', style: 'reset' };
  return { mark: LOOKS[state].mark, style: styleOf(state) };
}

/** The live view, within 80 columns: the bars, a column for each site, and the campaign's status. */
export function renderBoard(board: Board, paint: Paint): string {
  const { tiles, campaign, replicas } = board;
  const enrolled = tiles.filter(({ state, version }) => state !== 'enrolling' && version).length;
  const upgraded = tiles.filter(({ state }) => state === 'upgraded').length;
  const goal = campaign ? `  to ${campaign.version}` : '';
  const lines = [
    '',
    `Enrolled  ${progress(enrolled, tiles.length, paint)}`,
    `Upgraded  ${progress(upgraded, tiles.length, paint)}${goal}`,
    ...(replicas
      ? [
          `Replicas  ${progress(replicas.length, WORKLOAD.replicas, paint)}  ready on ${REPLICA}, ${WORKLOAD.minAvailable} needed`,
        ]
      : []),
    '',
    ...siteColumns(board, paint),
    '',
    campaign ? clip(printable(`${campaign.phase}. ${campaign.message}`), WIDTH) : '',
    '',
  ];
  return lines.map((line) => (INDENT + line).trimEnd()).join('\n');
}

function progress(done: number, total: number, paint: Paint): string {
  const count = `${String(done).padStart(String(total).length)}/${total}`;
  return `${bar(done / total, BAR, paint)}  ${count}`;
}

function siteColumns({ tiles, campaign, replicas = [] }: Board, paint: Paint): string[] {
  const cell = (style: Style, text: string): string => {
    const shown = clip(printable(text), COLUMN - 1);
    return paint(style, shown) + ' '.repeat(COLUMN - shown.length);
  };
  const columns = [...new Set(tiles.map(({ site }) => site))].map((site) => {
    const members = tiles.filter((tile) => tile.site === site);
    const down = members.filter(({ state }) => state === 'rebooting').length;
    const budget = campaign?.maxDownPerSite;
    return [
      cell('bold', site),
      cell('dim', budget ? `${down} down, ${budget} allowed` : ''),
      ...members.map((tile) =>
        cell(
          lookOf(tile.state).style,
          label(tile) + (replicas.includes(tile.name) ? ` ${REPLICA}` : ''),
        ),
      ),
    ];
  });
  const height = Math.max(0, ...columns.map((column) => column.length));
  return Array.from({ length: height }, (_, row) =>
    columns.map((column) => column[row] ?? ' '.repeat(COLUMN)).join(''),
  );
}

function label({ name, site, state, version }: Tile): string {
  const word = state === 'enrolled' || state === 'upgraded' ? version : state;
  return `${name.replace(`${site}-`, '')} ${lookOf(state).mark} ${word}`;
}

/** What changed, as plain lines for a log. */
export function describeChanges(before: Board, after: Board): string[] {
  const earlier = new Map(before.tiles.map(({ name, state }) => [name, state]));
  const lines = after.tiles
    .filter(({ name, state }) => state !== (earlier.get(name) ?? 'enrolling'))
    .map(({ name, state, version }) => {
      const detail = { enrolled: `, running ${version}`, upgraded: ` to ${version}` };
      return `${name} ${state}${state === 'enrolled' || state === 'upgraded' ? detail[state] : ''}`;
    });
  const { campaign, replicas = [] } = after;
  if (replicas.join() !== (before.replicas ?? []).join())
    lines.push(`Replicas ready on: ${replicas.join(', ')}`);
  if (campaign && campaign.phase !== before.campaign?.phase)
    lines.push(`Campaign: ${campaign.phase}. ${campaign.message}`.trimEnd());
  return lines;
}
