import * as fc from 'fast-check';
import { escapeName, expandName } from '../../../src/core/fleet-file/name-patterns.ts';

test.each([
  ['n[1-3]', 'n1 n2 n3'],
  ['n[08-11]', 'n08 n09 n10 n11'],
  ['n[9-10]', 'n9 n10'],
  ['n[099-100]', 'n099 n100'],
  ['r[a-b]-[1, 3-4]', 'ra-1 ra-3 ra-4 rb-1 rb-3 rb-4'],
  ['[east,west]', 'east west'],
  ['{host}-gpu[0,1]', 'h[$&]-gpu0 h[$&]-gpu1'],
  [String.raw`\{host\}\[1-2\]\\`, '{host}[1-2]\\'],
])('%s is %s', (pattern, names) => expect(expandName(pattern, 'h[$&]').join(' ')).toBe(names));

test.each([
  ['n[3-1]', 'runs backwards'],
  ['n[1-040]', 'different widths'],
  ['n[01:40]', 'range such as 01-40'],
  ['n[1..4]', 'range such as 01-40'],
  ['n[a-9]', 'range such as 01-40'],
  ['n[]', 'range such as 01-40'],
  ['n[1-4', 'write \\['],
  ['n{1,2}', 'write \\{'],
  ['{host}-a', "only a child's name"],
  ['[1-999999999999999]', 'more than 50000 names'],
  ['[1-9]'.repeat(800), 'more than 50000 names'],
  [`${'n'.repeat(199)}[9-10]`, 'longer than 200'],
])('refusal %#', (pattern, cause) => expect(() => expandName(pattern)).toThrow(cause));

test('any name survives escaping', () => {
  const unit = fc.oneof(
    fc.constantFrom('[', ']', '\\', '{host}', '{', '}', '1-2', ','),
    fc.string({ unit: 'binary', minLength: 1, maxLength: 1 }),
  );
  const property = fc.property(fc.string({ unit, minLength: 1, maxLength: 30 }), (name) => {
    expect(expandName(escapeName(name), 'host')).toEqual([name]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('ranges give what nested loops give', () => {
  const range = fc.record({ from: fc.nat(120), extra: fc.nat(12), width: fc.integer({ min: 1, max: 4 }) });
  const property = fc.property(fc.array(range, { minLength: 1, maxLength: 3 }), (ranges) => {
    let [pattern, names] = ['n', ['n']];
    for (const { from, extra, width } of ranges) {
      const values = Array.from({ length: extra + 1 }, (_, step) => String(from + step).padStart(width, '0'));
      pattern += `.[${values[0]}-${values.at(-1)}]`;
      names = names.flatMap((name) => values.map((value) => `${name}.${value}`));
    }
    expect(expandName(pattern)).toEqual(names);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
