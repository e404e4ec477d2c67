import { createHash } from 'node:crypto';

/** Choices that depend only on `name`. Each client has its own, so that timing does not reshuffle them. */
export function randomFor(name) {
  let state = createHash('sha256').update(`${name}`).digest().readUInt32BE() || 1;
  // Marsaglia's xorshift. A hash for each draw would slow the clients.
  const fraction = () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
  const between = (least, most) => least + Math.floor(fraction() * (most - least + 1));
  const pick = (list) => list[between(0, list.length - 1)];
  return {
    between,
    pick,
    chance: (probability) => fraction() < probability,
    pickTwo(list) {
      const first = pick(list);
      return [first, pick(list.filter((item) => item !== first))];
    },
  };
}
