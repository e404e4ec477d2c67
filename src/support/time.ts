import { fullFormats } from 'ajv-formats/dist/formats.js';

const { validate: isRfc3339 } = fullFormats['date-time'] as { validate: (text: string) => boolean };

/** A real moment with its time zone, such as 2026-01-31T09:00:00Z. */
export function isTime(text: string): boolean {
  return isRfc3339(text) && Date.parse(text) >= 0;
}
