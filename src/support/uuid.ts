const CANONICAL = /^[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}$/;
const DIGITS = /^([0-9a-f]{8})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{12})$/;

/** The lower-case, dashed form of any spelling that OpenStack accepts; undefined for other text. */
export function canonicalUuid(text: string): string | undefined {
  if (CANONICAL.test(text)) return text;
  const digits = text.toLowerCase().replace(/^(urn:)?(uuid:)?\{?|\}$|-/g, '');
  return DIGITS.exec(digits)?.slice(1).join('-');
}

/** For text that a schema has already found to be a UUID. */
export function normalUuid(text: string): string {
  return canonicalUuid(text) ?? text;
}
