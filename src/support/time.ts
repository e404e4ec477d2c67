import { fullFormats } from 'ajv-formats/dist/formats.js';

const { validate: isRfc3339 } = fullFormats['date-time'] as { validate: (text: string) => boolean };

/** A real moment with its time zone, such as 2026-01-31T09:00:00Z. */
export function isTime(text: string): boolean {
  return isRfc3339(text) && Date.parse(text) >= 0;
}

/** Writing a time takes as long as parsing a request, and a busy server writes the same one many times over. */
export function rememberingLast(write: (time: Date) => string, precisionMs: number): (ms: number) => string {
  let last = { tick: Number.NaN, text: '' };
  return (ms) => {
    const tick = Math.floor(ms / precisionMs);
    if (tick !== last.tick) last = { tick, text: write(new Date(ms)) };
    return last.text;
  };
}
