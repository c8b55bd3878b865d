import {
  Composer,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  Lexer,
  LineCounter,
  Parser,
  type CST,
  type Document,
  type Node,
  type Pair,
  type YAMLMap,
} from 'yaml';

const MIB = 1024 * 1024;

export const YAML_LIMITS = {
  depth: 200,
  documents: 10_000,
  /** Of one document: its words, signs, gaps and line ends. Each costs memory until it is read. */
  tokens: 1_000_000,
  /** Of the text that all aliases together stand for. */
  repeatedBytes: 4 * MIB,
} as const;

const TOO_DEEP = `YAML nests more than ${YAML_LIMITS.depth} deep. Flatten it`;

/** Its message quotes none of the text, which may be a Secret's. */
export class YamlError extends Error {
  override readonly name = 'YamlError';

  constructor(
    message: string,
    readonly position: { readonly line: number; readonly col: number },
    /** The library's own words, which may quote the text. */
    readonly detail?: string,
  ) {
    super(message);
  }
}

export class YamlTooLarge extends YamlError {}

export interface YamlOptions {
  /** With `failsafe`, every scalar is text. */
  readonly schema?: 'core' | 'failsafe';
  readonly uniqueKeys?: boolean;
  readonly convert?: (document: Document) => unknown;
}

export interface YamlValue {
  readonly value: unknown;
  readonly line: number;
}

/**
 * Each document's value, which holds no cycle. Left to itself, the library overflows the stack on
 * deep nesting, and takes quadratic or exponential time over keys and aliases.
 */
export function* readYaml(text: string, options: YamlOptions = {}): Generator<YamlValue, void> {
  const { schema = 'core', uniqueKeys = true, convert } = options;
  const lines = new LineCounter();
  const expansion = new Expansion(lines, uniqueKeys);
  let count = 0;
  for (const document of documentsOf(text, schema, lines)) {
    const start = lines.linePos((document.contents ?? document).range[0]);
    if (++count > YAML_LIMITS.documents) {
      const message = `there are more than ${YAML_LIMITS.documents} YAML documents. Use fewer`;
      throw new YamlTooLarge(message, start);
    }
    const [error] = document.errors;
    if (error) throw broken(error.code, lines.linePos(error.pos[0]), error.message);
    expansion.expand(document);
    let value: unknown;
    try {
      value = convert ? convert(document) : document.toJS();
    } catch {
      throw new YamlError('a YAML merge or tag does not fit its value. Write the value out', start);
    }
    yield { value, line: start.line };
  }
}

function broken(code: string, position: YamlError['position'], detail: string): YamlError {
  const what = code.toLowerCase().replaceAll('_', ' ');
  return new YamlError(
    `broken YAML (${what}). Check its indentation and quotes, and for a Markdown fence or a no-break space`,
    position,
    detail.slice(0, 200),
  );
}

function* documentsOf(
  text: string,
  schema: string,
  lines: LineCounter,
): Generator<Document.Parsed, void> {
  const parser = new Parser(lines.addNewLine);
  const composer = new Composer({ schema, merge: true, uniqueKeys: false, logLevel: 'silent' });
  const refuse = (message: string): YamlError =>
    new YamlTooLarge(message, lines.linePos(parser.offset));
  let tokens = 0;
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    if (++tokens > YAML_LIMITS.tokens)
      throw refuse(`a YAML document has more than ${YAML_LIMITS.tokens} tokens. Split it`);
    // Beside the collections, the stack holds the document and a scalar.
    if (parser.stack.length > YAML_LIMITS.depth + 2) throw refuse(TOO_DEEP);
    for (const token of parser.next(lexeme)) {
      if (token.type === 'document') tokens = 0;
      yield* compose(composer, token);
      if (token.type !== 'error') continue;
      yield* composer.end(true, parser.offset);
      return;
    }
  }
  for (const token of parser.end()) yield* compose(composer, token);
  yield* composer.end();
}

/** Each token may be a mistake, and a stack trace for each would take a gigabyte. */
function compose(composer: Composer, token: CST.Token): Document.Parsed[] {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return [...composer.next(token)];
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

interface Subtree {
  readonly node: unknown;
  /** How many levels of lists and maps it has. */
  readonly height: number;
}

/** Puts in each alias's place the node that it names, and checks the keys on the way. */
class Expansion {
  readonly #lines: LineCounter;
  readonly #uniqueKeys: boolean;
  readonly #anchors = new Map<string, Subtree & { readonly bytes: number }>();
  #repeatedBytes = 0;

  constructor(lines: LineCounter, uniqueKeys: boolean) {
    this.#lines = lines;
    this.#uniqueKeys = uniqueKeys;
  }

  expand({ contents }: Document): void {
    this.#anchors.clear();
    if (this.#visit(contents).height > YAML_LIMITS.depth)
      throw new YamlTooLarge(TOO_DEEP, this.#positionOf(contents));
  }

  #visit(node: unknown): Subtree {
    if (isPair(node)) return this.#visitPair(node);
    if (!isNode(node)) return { node, height: 0 };
    if (isAlias(node)) return this.#follow(node.source, node);
    const { anchor, range } = node;
    const repeatedBefore = this.#repeatedBytes;
    // So that an alias within its own anchor finds nothing.
    if (anchor) this.#anchors.delete(anchor);
    const height = isCollection(node) ? 1 + this.#visitItems(node.items) : 0;
    if (isMap(node) && this.#uniqueKeys) this.#checkKeys(node);
    if (anchor && !this.#anchors.has(anchor)) {
      const written = range ? range[1] - range[0] : 0;
      const bytes = written + this.#repeatedBytes - repeatedBefore;
      this.#anchors.set(anchor, { node, height, bytes });
    }
    return { node, height };
  }

  #visitItems(items: unknown[]): number {
    let tallest = 0;
    for (const [index, item] of items.entries()) {
      const { node, height } = this.#visit(item);
      items[index] = node;
      tallest = Math.max(tallest, height);
    }
    return tallest;
  }

  #visitPair(pair: Pair): Subtree {
    const key = this.#visit(pair.key);
    if (key.height > 0) {
      const message = 'a YAML key is a list or a map. Put quotes around text that begins with {{';
      throw new YamlError(message, this.#positionOf(pair.key));
    }
    const { node, height } = this.#visit(pair.value);
    [pair.key, pair.value] = [key.node, node];
    return { node: pair, height };
  }

  #follow(anchor: string, alias: Node): Subtree {
    const target = this.#anchors.get(anchor);
    if (!target) {
      const message = 'a YAML alias is undefined, or lies within its anchor. Write the value out';
      throw new YamlError(message, this.#positionOf(alias));
    }
    if ((this.#repeatedBytes += target.bytes) <= YAML_LIMITS.repeatedBytes) return target;
    const message = `YAML aliases repeat more than ${YAML_LIMITS.repeatedBytes / MIB} MiB. Use fewer`;
    throw new YamlTooLarge(message, this.#positionOf(alias));
  }

  #checkKeys({ items }: YAMLMap): void {
    const seen = new Set<unknown>();
    for (const { key } of items) {
      if (!isScalar(key)) continue;
      if (seen.has(key.value))
        throw broken('DUPLICATE_KEY', this.#positionOf(key), 'Map keys must be unique');
      seen.add(key.value);
    }
  }

  #positionOf(node: unknown): YamlError['position'] {
    return this.#lines.linePos((isNode(node) && node.range?.[0]) || 0);
  }
}
