import { LABEL } from '../../shared/resources/names.ts';

/** The headings that each field answers to. Where a file has several, the first listed wins. */
const HEADINGS = {
  name: ['name', 'device name', 'host name', 'switch name', 'device', 'switch'],
  address: [
    'address',
    'management address',
    'management ip',
    'mgmt ip',
    'ip address',
    'primary ip',
    'ipv4 address',
    'primary ip4',
    'ipv6 address',
    'primary ip6',
    'ip',
  ],
  serial: ['serial', 'serial number', 'serial no', 's/n'],
  region: ['region'],
  zone: ['zone'],
  site: ['site', 'site name'],
  rack: ['rack'],
  'redundancy-domain': ['redundancy domain'],
  'image-family': ['image family'],
  cohort: ['cohort', 'qualification cohort'],
  port: ['restconf port', 'port'],
  'gnoi-port': ['gnoi port'],
} as const;

export type Field = keyof typeof HEADINGS;
export type ByField<T> = Partial<Record<Field, T>>;

export const FIELDS = Object.keys(HEADINGS) as Field[];
export const REQUIRED: readonly Field[] = ['name', 'address', 'serial', 'region', 'zone', 'site'];

export const LABEL_OF: ByField<string> = {
  region: LABEL.region,
  zone: LABEL.zone,
  site: LABEL.site,
  rack: LABEL.rack,
  'redundancy-domain': LABEL.redundancyDomain,
  'image-family': LABEL.imageFamily,
  cohort: LABEL.cohort,
};

/** Unicode sorts a run of accents in quadratic time, and no language has one this long. */
export function normalized(text: string, form: 'NFC' | 'NFKC'): string {
  return /[\p{M}\uff9e\uff9f]{32}/u.test(text) ? text : text.normalize(form);
}

/** Headings are compared without their case, spaces and punctuation. */
export function headingKey(heading: string): string {
  const text = normalized(heading, 'NFKC').toLowerCase().trim();
  return text.replace(/[^\p{L}\p{N}]/gu, '') || text;
}

export function fieldCalled(name: string): Field | undefined {
  return FIELDS.find((field) => headingKey(field) === headingKey(name));
}

/**
 * The columns that each field could be read from: more than one if its heading is repeated.
 * `mapped` replaces a field's usual headings, and an empty one leaves the field unread.
 */
export function matchHeadings(
  headings: readonly string[],
  mapped: ByField<string>,
): ByField<number[]> {
  const keys = headings.map(headingKey);
  const columnsOf = (heading: string): number[] => {
    const wanted = headingKey(heading);
    return keys.flatMap((key, column) => (key && key === wanted ? column : []));
  };
  const matches: ByField<number[]> = {};
  for (const field of FIELDS) {
    const own = mapped[field];
    const candidates: readonly string[] = own === undefined ? HEADINGS[field] : [own];
    const columns = candidates.map(columnsOf).find(({ length }) => length > 0);
    if (columns) matches[field] = columns;
  }
  return matches;
}

export function isNetBoxExport(headings: readonly string[]): boolean {
  const keys = headings.map(headingKey);
  return keys.includes('serialnumber') && keys.some((key) => /^ip(v[46])?address$/.test(key));
}
