/** Paths as a container sees them, each with the real folder behind it. */
export type Mounts = Readonly<Record<string, string>>;

/** Rewrites each mounted path that starts `text`, or follows a space, `=`, `:` or `,` in it. */
export function rewritePaths(text: string, mounts: Mounts): string {
  const trim = (path: string): string => path.replace(/\/+$/, '');
  const folders = new Map(
    Object.entries(mounts).map(([path, folder]) => [trim(path), trim(folder)]),
  );
  const paths = [...folders.keys()].filter(Boolean).sort((a, b) => b.length - a.length);
  if (paths.length === 0) return text;
  const alternatives = paths.map((path) => path.replace(/[^\w/]/g, '\\$&')).join('|');
  const pattern = new RegExp(`(?<=^|[\\s=:,])(?:${alternatives})(?=$|[/\\s:,])`, 'g');
  return text.replace(pattern, (path) => folders.get(path) ?? path);
}
