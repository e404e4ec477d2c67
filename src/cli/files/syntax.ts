// A file's text as YAML nodes. JSON is YAML, so it is read the same way.
import {
  isAlias,
  isScalar,
  parseAllDocuments,
  visit,
  type Alias,
  type Document,
  type Node,
  type YAMLError,
} from 'yaml';

/** Something wrong at an offset in the text. */
export class Fault extends Error {
  readonly offset: number;

  constructor(offset: number, problem: string) {
    super(problem);
    this.offset = offset;
  }
}

export interface Syntax {
  readonly top: Node;
  readonly targets: ReadonlyMap<Alias, Node>;
}

export const NO_BREAK_SPACE = 'The line has a no-break space. Replace it with a plain one.';
const QUOTE_IT = 'Put a value in quotes if it starts with ! @ * [ or {, or if it holds brackets inside { } or [ ].';

/** Likely causes, by what the faulty line holds. The parser's own words seldom name them. */
const HINTS: readonly (readonly [RegExp, string])[] = [
  [/\u00a0/, NO_BREAK_SPACE],
  [/^```/, 'Remove the lines of backticks around the text.'],
  [/(^|\s)\/[/*]/, 'A comment starts with #.'],
  [/[:,[-] +[!@*]|\{host\}|\w\[|\][\w-]/, QUOTE_IT],
];

export function parseSyntax(text: string): Syntax {
  // Keys are compared later, once their spelling is settled.
  const documents = parseAllDocuments(text, { prettyErrors: false, uniqueKeys: false });
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) throw syntaxFault(error, text);
  const [first, second] = documents.filter(({ contents }) => !isBlank(contents));
  if (!first) throw new Fault(0, 'the file is empty.');
  if (second) throw new Fault(second.range[0], 'a second document starts here, and a file can hold only one.');
  return { top: first.contents!, targets: resolveAliases(first) };
}

export function isBlank(node: unknown): boolean {
  return node === null || (isScalar(node) && node.type === 'PLAIN' && node.source === '' && !node.tag);
}

export function offsetOf(node: Node): number {
  return node.range?.[0] ?? 0;
}

function syntaxFault({ pos: [offset], message, code }: YAMLError, text: string): Fault {
  const [line = ''] = text.slice(text.lastIndexOf('\n', offset - 1) + 1).split('\n', 1);
  if (code === 'TAB_AS_INDENT') return new Fault(offset, 'YAML is indented with spaces, and this line has a tab.');
  const hint = HINTS.find(([pattern]) => pattern.test(line))?.[1] ?? '';
  return new Fault(offset, `this is not valid YAML or JSON: ${message}. ${hint}`.trim());
}

/** In one pass. The parser's own look-up walks the whole document for each alias. */
function resolveAliases(document: Document): Map<Alias, Node> {
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node>();
  visit(document, {
    Node: (_, node, ancestors) => {
      if (!isAlias(node)) {
        if (node.anchor) anchors.set(node.anchor, node);
        return;
      }
      const target = anchors.get(node.source);
      if (!target) throw new Fault(offsetOf(node), `no anchor &${node.source} comes before this. ${QUOTE_IT}`);
      if (ancestors.includes(target)) throw new Fault(offsetOf(node), `*${node.source} is inside its own anchor.`);
      targets.set(node, target);
    },
  });
  return targets;
}
