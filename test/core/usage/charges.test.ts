import { Charges, NO_MOVES } from '../../../src/core/usage/charges.ts';

const [SERVER, MIGRATION] = ['1', '2'].map((digit) => `00000000-0000-4000-8000-00000000000${digit}`);
const holder = (uuid, provider) =>
  provider && {
    uuid,
    projectId: 'p',
    type: null,
    labels: {},
    allocations: [{ provider, resourceClass: 'VCPU', amount: 4 }],
  };

test.each([
  ['is confirmed', [[MIGRATION, 'a', null]], { a: 0, b: 4 }],
  [
    'is reverted',
    [
      [MIGRATION, 'a', null],
      [SERVER, 'b', 'a'],
    ],
    { a: 4, b: 0 },
  ],
])('a move in a journal of format version 1, which %s, is charged once', (_name, ending, atLast) => {
  const charged = { a: 0, b: 0 };
  let moves = NO_MOVES;
  const after = (changes) => {
    const charges = new Charges(moves, (uuid) => ({ uuid, name: uuid, isDown: false }));
    const given = changes.map(([uuid, from, to]) => ({
      uuid,
      before: holder(uuid, from),
      after: holder(uuid, to),
      requestId: 'r',
    }));
    Array.from(
      charges.follow(given, ({ allocations: [{ provider, amount }] }, sign) => (charged[provider] += sign * amount)),
    );
    moves = JSON.parse(JSON.stringify(charges.moves));
    return charged;
  };
  expect(after([[SERVER, null, 'a']])).toEqual({ a: 4, b: 0 });
  expect(
    after([
      [SERVER, 'a', null],
      [MIGRATION, null, 'a'],
    ]),
  ).toEqual({ a: 4, b: 0 });
  expect(after([[SERVER, null, 'b']])).toEqual({ a: 0, b: 4 });
  expect(after(ending)).toEqual(atLast);
  expect(moves).toEqual(NO_MOVES);
});
