import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { PACKAGE_ROOT } from '../../shared/package/root.ts';
import { MODULES } from '../../shared/runtime/modules.ts';
import { parseConfig } from '../charts/config/load.ts';
import { CUSTOM_RESOURCES } from '../charts/crds.ts';
import { eventsPage } from './events.ts';
import { functionsPage } from './functions.ts';
import { configurationPage, policyPage, resourcePage } from './resources.ts';

export const REFERENCE_DIR = join(PACKAGE_ROOT, 'docs', 'reference');

/** The text of each page of the reference, by path. */
export async function referencePages(): Promise<Map<string, string>> {
  const modules = Object.fromEntries(MODULES.map((name) => [name, { enabled: true }]));
  const { settings } = parseConfig({ modules }, 'The default configuration');
  const drafts = {
    ...Object.fromEntries(
      CUSTOM_RESOURCES.map((definition) => [
        definition.resource.kind.toLowerCase().replace('iosxesoftware', ''),
        resourcePage(definition),
      ]),
    ),
    policy: policyPage(),
    configuration: configurationPage(),
    events: eventsPage(settings),
    functions: functionsPage(settings),
  };
  const pages = new Map<string, string>();
  for (const [name, draft] of Object.entries(drafts)) {
    const filepath = join(REFERENCE_DIR, `${name}.md`);
    pages.set(filepath, await format(draft, { ...(await resolveConfig(filepath)), filepath }));
  }
  return pages;
}
