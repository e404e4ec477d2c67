import * as fc from 'fast-check';
import { parseSelector, selects } from '../../../src/core/labels/selector.ts';
import { Refusal } from '../../../src/core/ledger/refusal.ts';
import { anyText, quoted } from '../../support/selectors.ts';

const seeded = { seed: 1, numRuns: 1000 };
const parse = (text) => parseSelector(text, 'hosts');
const picks = (text, value) => selects(parse(text), () => (value === undefined ? [] : [value]));
const anyPattern = fc.array(anyText, { minLength: 1, maxLength: 4 });

test.each([
  ['room=a', 'a', true],
  ['room == a ', 'a', true],
  ['room=a', 'A', false],
  ['room!=a', undefined, true],
  ['room', '', true],
  ['room=', '', true],
  ['room=*', undefined, false],
  ['!room', 'a', false],
  ['room IN (a, west wing)', 'west wing', true],
  ['room="a,b"', 'a,b', true],
  ['room=a*a', 'a', false],
  ['room="a*"', 'ab', true],
  ['room="a\\*"', 'ab', false],
  ['room="a\\*"', 'a*', true],
  ['room=a*,room=*b', 'ab', true],
  ['@aggregate=ABC*', 'abcd', true],
])('%s with the value %j is %s', (text, value, expected) => {
  expect(picks(text, value)).toBe(expected);
});

test.each([
  [' ', 'To pick everything, use @name=*'],
  ['room=a,', 'ends too soon'],
  ['room in (a', 'ends too soon'],
  ['room in (a, )', "')' is unexpected"],
  ['room="a', `'"a' is unexpected`],
  ['!room=a', "'=a' is unexpected"],
  ['room=a rack=1', 'looks like two terms'],
  ['@project=web', 'which hosts have'],
  [Array(65).fill('a').join(), 'more than 64 terms'],
  [`a=${'*'.repeat(257)}`, 'more than 256 wildcards'],
  [`a="${'b'.repeat(262_144)}"`, 'longer than'],
])('refusal %# names its cause', (text, cause) => {
  expect(() => parse(text)).toThrow(cause);
});

test('any terms, written with any spacing, are read back', () => {
  const anyTerm = fc.record({
    key: fc.constantFrom('a', 'in', 'constructor', 'berth/move', 'é:1', '@name'),
    patterns: fc.option(fc.array(anyPattern, { minLength: 1, maxLength: 3 }), { nil: undefined }),
    negated: fc.boolean(),
  });
  const canBeWritten = ({ patterns, negated }) => !(negated && patterns?.length > 1);
  const words = ({ key, patterns, negated }) => {
    if (!patterns) return [negated ? '!' : '', key];
    if (patterns.length === 1) return [key, negated ? '!=' : '=', quoted(patterns[0])];
    return [key, ' in', '(', patterns.map(quoted).join(), ')'];
  };
  const anyTerms = fc.array(anyTerm.filter(canBeWritten), { minLength: 1, maxLength: 5 });
  fc.assert(
    fc.property(anyTerms, fc.constantFrom('', ' ', '\t\n'), (terms, gap) => {
      expect(parse(terms.map((term) => ['', ...words(term), ''].join(gap)).join())).toEqual(terms);
    }),
    seeded,
  );
});

test('a wildcard matches as .* does', () => {
  const short = fc.string({ unit: fc.constantFrom('a', 'b'), maxLength: 3 });
  fc.assert(
    fc.property(fc.array(short, { minLength: 1, maxLength: 4 }), short, short, (pieces, head, tail) => {
      expect(picks(`k=${pieces.join('*')}`, head + tail)).toBe(new RegExp(`^${pieces.join('.*')}$`).test(head + tail));
    }),
    seeded,
  );
});

test('any text is read or refused', () => {
  const unit = fc.constantFrom('a', '@name', '@', ' in ', ...' ,=!()"\\*\n😀');
  const outcomes = new Set();
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      try {
        outcomes.add(parse(text).length > 0);
      } catch (error) {
        outcomes.add(error instanceof Refusal && error.code);
      }
    }),
    { ...seeded, numRuns: 5000 },
  );
  expect(outcomes).toEqual(new Set([true, 'berth.bad_selector']));
});
