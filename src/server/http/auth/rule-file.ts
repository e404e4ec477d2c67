// Placement's policy.yaml. JSON is YAML, so policy.json is read the same way.
import { isAlias, isMap, isNode, isScalar, LineCounter, parseDocument } from 'yaml';
import { Failure } from '../../../support/failure.ts';
import { excerpt } from '../../../support/text.ts';

export interface Override {
  readonly text: string;
  readonly line: number;
}

export type Overrides = ReadonlyMap<string, Override>;

export function parseRuleFile(content: string): Overrides {
  const lineCounter = new LineCounter();
  // The parser takes a lone CR for text, so one comment could swallow every rule after it.
  const document = parseDocument(content.replace(/\r\n?/g, '\n'), { lineCounter, prettyErrors: false });
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line;
  const [error] = document.errors;
  if (error) throw new Failure(`line ${lineAt(error.pos[0])}: ${error.message}.`);

  const { contents } = document;
  const overrides = new Map<string, Override>();
  if (contents === null || (isScalar(contents) && contents.value === null)) return overrides;
  if (!isMap(contents))
    throw new Failure(`line ${lineAt(contents.range[0])}: expected lines such as "placement:usages": "role:admin".`);
  for (const { key, value } of contents.items) {
    const [name, line] = [String(key), lineAt(isNode(key) ? key.range[0] : 0)];
    const node = isAlias(value) ? value.resolve(document) : value;
    // A bare ! is a YAML tag on an empty string, which would turn "nobody" into "everyone".
    if (!isScalar(node) || typeof node.value !== 'string' || node.tag)
      throw new Failure(`line ${line}, rule "${excerpt(name)}": write it as one quoted string, such as "role:admin".`);
    overrides.set(name, { text: node.value, line });
  }
  return overrides;
}
