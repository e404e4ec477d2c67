// Flags that can also be set by a variable, and parsers for their values.
import { InvalidArgumentError, Option } from 'commander';

/** `--data-dir` is also read from BERTH_DATA_DIR. */
export function setting(flags: string, description: string): Option {
  const option = new Option(flags, description);
  return option.env(`BERTH_${option.name().toUpperCase().replaceAll('-', '_')}`);
}

/** Takes a value, because a plain flag would be turned on by BERTH_X=false. */
export function toggle(flag: string, description: string): Option {
  const parse = (value: string): boolean => {
    if (/^(true|yes|on|1)$/i.test(value)) return true;
    if (/^(false|no|off|0|)$/i.test(value)) return false;
    throw new InvalidArgumentError('Use true or false.');
  };
  return setting(`${flag} [true|false]`, description).preset('true').argParser(parse).default(false);
}

export function wholeNumber(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Use a whole number from ${least} to ${most}.`);
  };
}

export interface DatabaseFlags {
  readonly databaseUrl?: string;
  readonly dataDir: string;
}

export function databaseOptions(): Option[] {
  return [
    setting('--database-url <url>', 'a PostgreSQL database; without it, Berth uses an embedded one'),
    setting('--data-dir <folder>', 'where the embedded database is kept').default('./berth-data'),
  ];
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function commaSeparated<Item>(parseItem: (item: string) => Item): (value: string) => Item[] {
  return (value) =>
    value
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(parseItem);
}

export function httpUrl(value: string): string {
  if (/^https?:\/\/[^@?#"]+$/i.test(value) && URL.canParse(value)) return value;
  throw new InvalidArgumentError('Use a URL such as http://127.0.0.1:8778.');
}

export function httpUrls(value: string): string[] {
  return value.split(/\s*,\s*(?=https?:)/i).map(httpUrl);
}

const SECONDS_IN: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400 };

/** In seconds. A bare number is refused, since nobody could tell its unit. */
export function duration(value: string): number {
  const [, count, unit = ''] = /^(\d{1,6}(?:\.\d+)?)([smhd])$/.exec(value === '0' ? '0s' : value) ?? [];
  const seconds = SECONDS_IN[unit];
  if (!seconds) throw new InvalidArgumentError('Use 0, or a number with s, m, h or d, such as 90m.');
  return Number(count) * seconds;
}

export function durationWithin(least: string, most: string): (value: string) => number {
  return (value) => {
    const seconds = duration(value);
    if (seconds >= duration(least) && seconds <= duration(most)) return seconds;
    throw new InvalidArgumentError(`Use a time from ${least} to ${most}.`);
  };
}
