import { Duration } from 'luxon';
import { getBorderCharacters, table } from 'table';
import { listSome } from '../../shared/conditions/conditions.ts';
import type { Preview } from './preview.ts';

/** A message may quote a switch. */
const printable = (text: string): string => text.replace(/\p{C}/gu, ' ');
const minute = (iso: string): string => `${iso.slice(0, 16).replace('T', ' ')} UTC`;

function columns(rows: string[][]): string {
  const options = {
    border: getBorderCharacters('void'),
    columnDefault: { paddingLeft: 0, paddingRight: 3 },
    drawHorizontalLine: () => false,
  };
  return table(
    rows.map((row) => row.map(printable)),
    options,
  ).replace(/ +$/gm, '');
}

function exclusionRows(exclusions: Preview['exclusions']): string[][] {
  const groups = new Map<string, { reason: string; message: string; devices: string[] }>();
  for (const { device, reason, message } of exclusions) {
    const group = groups.get(reason + message) ?? { reason, message, devices: [] };
    groups.set(reason + message, group);
    group.devices.push(device);
  }
  return [...groups.values()].map(({ devices, reason, message }) => [
    listSome(devices, 3),
    reason,
    message,
  ]);
}

export function renderPreview(preview: Preview): string {
  const {
    name,
    targetVersion,
    problems,
    targets,
    exclusions,
    limitedBy,
    expectedFinish,
    durationSeconds = 0,
  } = preview;
  if (problems.length > 0)
    return [`${name} cannot be planned:`, ...problems.map((problem) => `  ${problem}`)]
      .map(printable)
      .join('\n');

  const order = targets.map(({ device, wave, source, version = '', rebootAt }, index) => [
    String(index + 1),
    device,
    wave === 0 ? 'canary' : String(wave),
    version,
    source,
    rebootAt ? minute(rebootAt) : 'never',
  ]);
  const duration = Duration.fromObject({ minutes: Math.ceil(durationSeconds / 60) })
    .shiftTo('days', 'hours', 'minutes')
    .removeZeros()
    .toHuman({ unitDisplay: 'short' });
  const finish = expectedFinish
    ? `${minute(expectedFinish)}${duration && `, in ${duration}`}`
    : 'never, as things stand';
  return [
    `${printable(name)} would reboot ${targets.length} ${targets.length === 1 ? 'switch' : 'switches'} into ${targetVersion}.\n`,
    ...(order.length > 0
      ? [columns([['ORDER', 'TARGET', 'WAVE', 'VERSION', 'SOURCE', 'REBOOT'], ...order])]
      : []),
    ...(exclusions.length > 0
      ? [columns([['EXCLUDED', 'REASON', 'DETAIL'], ...exclusionRows(exclusions)])]
      : []),
    columns([
      ['Limited by:', limitedBy ?? 'no budget'],
      ['Expected finish:', finish],
      ...preview.assumptions.map((assumption, index) => [
        index === 0 ? 'Assuming:' : '',
        assumption,
      ]),
    ]).trimEnd(),
  ].join('\n');
}
