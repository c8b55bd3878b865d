import type { ModulePart } from '../../shared/runtime/modules.ts';

export const code = (text: string): string => `\`${text}\``;

export const codeList = (items: readonly string[]): string => items.map(code).join(', ');

export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  const cell = (text: string): string => text.replaceAll('|', '\\|').replaceAll('\n', ' ');
  return [head, head.map(() => '---'), ...rows]
    .map((row) => `| ${row.map(cell).join(' | ')} |`)
    .join('\n');
}

export function page(title: string, ...blocks: string[]): string {
  const notice = '<!-- Written by `npm run docs`. Change the source, not this file. -->';
  return [notice, `# ${title}`, ...blocks].filter(Boolean).join('\n\n');
}

export function moduleNote({ module }: ModulePart): string {
  return module ? ` It belongs to the module ${code(module)}.` : '';
}
