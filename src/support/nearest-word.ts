import { distance } from 'fastest-levenshtein';

/** The choice that `given` is most likely a slip for, if any is near enough. */
export function nearest(given: string, choices: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.max(2, Math.floor(given.length / 3)) + 1;
  for (const choice of choices) {
    if (Math.abs(choice.length - given.length) >= least) continue;
    const edits = distance(given.toLowerCase(), choice.toLowerCase());
    if (edits < least) [best, least] = [choice, edits];
  }
  return best;
}
