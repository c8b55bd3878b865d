import { FIELDS, LABEL_OF, REQUIRED, type ByField, type Field } from './fields.ts';
import {
  chooseColumns,
  shiftedRows,
  swallowedRows,
  switchRows,
  type Findings,
  type Rules,
} from './layout.ts';
import { readSheet, type Row } from './sheet.ts';
import { isBlank, readValue } from './values.ts';
import { columnLetters, quote } from './wording.ts';

export type Entry = ByField<string> & Record<'name' | 'address' | 'serial', string>;

export interface Inventory extends Findings {
  /** Empty if there is any problem. */
  readonly entries: readonly Entry[];
}

interface Use {
  readonly row: number;
  readonly text: string;
  readonly value: string;
}

/** Reads every row, so that one run reports all that is wrong. */
export function readInventory(text: string, rules: Rules): Inventory {
  const findings: Findings = { problems: [], notes: [] };
  const sheet = readSheet(text, rules.mapped);
  const columns = chooseColumns(sheet, rules, findings);
  const rows = switchRows(sheet, findings);
  if (rows.length === 0)
    findings.problems.push(
      `row ${sheet.header.number}: no switch follows the header. Add a row for each.`,
    );
  findings.problems.push(...swallowedRows(sheet, columns));

  const shifted = shiftedRows(sheet, rows);
  const reader = new RowReader(columns, rules.fallbacks, findings);
  const entries: ByField<string>[] = [];
  for (const row of rows) {
    const shift = shifted.get(row.number);
    if (shift) findings.problems.push(shift);
    else entries.push(reader.read(row));
  }
  reader.summarize();
  // A required field that any entry lacks has been reported as a problem.
  return { ...findings, entries: findings.problems.length > 0 ? [] : (entries as Entry[]) };
}

/** Reads rows in order, and checks each against those before it. */
class RowReader {
  readonly #columns: ByField<number>;
  readonly #fallbacks: ByField<string>;
  readonly #findings: Findings;
  /** By field and value, ignoring case. */
  readonly #firstUses = new Map<string, Use>();
  readonly #endpointRows = new Map<string, number>();
  readonly #filledIn: ByField<number> = {};
  #lowercasedNames = 0;

  constructor(columns: ByField<number>, fallbacks: ByField<string>, findings: Findings) {
    this.#columns = columns;
    this.#fallbacks = fallbacks;
    this.#findings = findings;
  }

  read(row: Row): ByField<string> {
    const entry: ByField<string> = {};
    for (const field of FIELDS) entry[field] = this.#readCell(row, field);
    this.#noteSharedEndpoint(row, entry);
    return entry;
  }

  summarize(): void {
    const { notes } = this.#findings;
    if (this.#lowercasedNames > 0)
      notes.push(
        `Names are in lowercase, as Kubernetes requires: ${this.#lowercasedNames} changed.`,
      );
    // These two have defaults, and decide which image a switch gets and which canary stands for it.
    for (const field of ['image-family', 'cohort'] as const) {
      const count = this.#filledIn[field];
      if (!count) continue;
      const switches = count === 1 ? '1 switch has' : `${count} switches have`;
      notes.push(
        `${switches} no ${field} in the file, so --${field} gives ${this.#fallbacks[field] ?? ''}.`,
      );
    }
  }

  #readCell({ number, cells }: Row, field: Field): string | undefined {
    const column = this.#columns[field];
    const written = column === undefined ? '' : (cells[column] ?? '');
    const blank = isBlank(field, written);
    const text = blank ? this.#fallbacks[field] : written;
    if (text === undefined) {
      if (column === undefined || !REQUIRED.includes(field)) return undefined;
      const found = written ? `${quote(written)} stands for no value` : 'the value is missing';
      this.#refuse(number, field, `${found}. Fill it in, or remove the row.`);
      return undefined;
    }
    if (blank) this.#filledIn[field] = (this.#filledIn[field] ?? 0) + 1;

    const reading = readValue(field, text);
    if ('problem' in reading) {
      this.#refuse(number, field, `${quote(text)} ${reading.problem}`);
      return undefined;
    }
    if (field === 'name' || field === 'serial' || LABEL_OF[field])
      this.#claim(
        field,
        { row: number, text, value: reading.value },
        blank ? ` from --${field}` : '',
      );
    return reading.value;
  }

  #claim(field: Field, use: Use, source: string): void {
    const key = `${field} ${use.value.toLowerCase()}`;
    const first = this.#firstUses.get(key);
    if (!first) {
      this.#firstUses.set(key, use);
      this.#noteChange(field, use);
      return;
    }
    const clash = describeClash(field, first, use);
    if (clash) this.#refuse(use.row, field, `${quote(use.text)}${source} ${clash}`);
  }

  #noteChange(field: Field, { row, text, value }: Use): void {
    if (text === value) return;
    if (field === 'name' && text.toLowerCase() === value) this.#lowercasedNames += 1;
    else this.#findings.notes.push(`${this.#place(row, field)}: ${quote(text)} becomes ${value}.`);
  }

  /** No error: enrollment compares serials, so the wrong one of the two stays guarded. */
  #noteSharedEndpoint({ number }: Row, { address, port = '443' }: ByField<string>): void {
    if (!address) return;
    const first = this.#endpointRows.get(`${address} ${port}`);
    if (first === undefined) this.#endpointRows.set(`${address} ${port}`, number);
    else
      this.#findings.notes.push(
        `${this.#place(number, 'address')}: row ${first} has ${address} and the same port. Only the one whose serial answers there will enroll.`,
      );
  }

  #refuse(row: number, field: Field, problem: string): void {
    this.#findings.problems.push(`${this.#place(row, field)}: ${problem}`);
  }

  #place(row: number, field: Field): string {
    const column = this.#columns[field];
    return `row ${row}${column === undefined ? '' : `, column ${columnLetters(column)}`} (${field})`;
  }
}

/** Merging two places, or splitting one by its spelling, would change what a budget counts. */
function describeClash(field: Field, first: Use, { text, value }: Use): string | undefined {
  const other = `${quote(first.text)} in row ${first.row}`;
  if (field === 'serial') return `repeats ${other}. Correct one, or remove its row.`;
  if (field === 'name') return `and ${other} would both be named ${value}. Rename one.`;
  if (text === first.text) return undefined;
  const outcome =
    value === first.value ? `would both become ${value}` : 'would differ only in case';
  return `and ${other} ${outcome}. Spell them alike, or rename one.`;
}
