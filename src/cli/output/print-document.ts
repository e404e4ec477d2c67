// A document as YAML that reads back the same, and cannot steer a terminal.
import { Document, visit, type Scalar } from 'yaml';
import { printable } from '../../support/text.ts';
import { printJson, type Format } from './print.ts';

const PLAIN = /^[\p{L}\p{N}][\p{L}\p{N}_./=-]*$/u;

export function printDocument({ json }: Format, value: object): void {
  if (json) printJson(value);
  else process.stdout.write(yamlOf(value));
}

export function yamlOf(value: object): string {
  // Other tools read YAML 1.1, where an unquoted "no" is false.
  const document = new Document(value, { aliasDuplicateObjects: false, compat: 'yaml-1.1' });
  visit(document, {
    Scalar: (_, node) => {
      if (typeof node.value === 'string') node.type = styleFor(node.value);
    },
  });
  return escapeControls(document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }));
}

/** Escapes have their meaning only inside double quotes. */
function styleFor(text: string): Scalar.Type {
  if (PLAIN.test(text)) return 'PLAIN';
  const isBlock =
    text.trim().includes('\n') && text.trim() === text.replace(/\n$/, '') && escapeControls(text) === text;
  return isBlock ? 'BLOCK_LITERAL' : 'QUOTE_DOUBLE';
}

function escapeControls(text: string): string {
  return text.replace(/[^\n\t]+/g, printable);
}
