import * as fc from 'fast-check';

/** Made of characters that mean something to selectors, LIKE, regular expressions or array literals. */
export const anyText = fc.string({ unit: fc.constantFrom(...'aAéÉ%_\\"\'*,=) .[{/\n', '😀'), maxLength: 2 });

/** Plain pieces, with a wildcard between each two. */
export const quoted = (pieces) => `"${pieces.map((piece) => piece.replace(/["\\*]/g, '\\$&')).join('*')}"`;
