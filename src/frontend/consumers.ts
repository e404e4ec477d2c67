import type { Amounts } from '../api/schemas.ts';

/** A type as somebody typed it. "unknown" stands for none. */
export function consumerTypeFrom(text: string): string {
  return text.toUpperCase().replace(/^UNKNOWN$/, 'unknown');
}

/** By class, on whichever provider. */
export function sumAmounts(shares: readonly Amounts[]): Amounts {
  const totals: Record<string, number> = {};
  for (const [name, amount] of shares.flatMap((share) => Object.entries(share)))
    totals[name] = (totals[name] ?? 0) + amount;
  return totals;
}
