// A database URL as psql would take it, made into one that the driver reads the same way, or refused in one line.
// No message repeats the URL, which may hold a password.
import { Client } from 'pg';
import { Failure } from '../../../support/failure.ts';

const PARTS =
  /^(?<scheme>postgres(?:ql)?:\/\/)(?<login>(?![^/]*\?\w+=[^/@]*@[^/]*$)[^/]*@)?(?<rest>[^?]*)(?:\?(?<query>[^#]*)(?<fragment>#.)?)?/;

/** The driver takes these three for verify-full. Saying so keeps them that strict in a later driver, which would not. */
const FULLY_VERIFIED_MODES = ['prefer', 'require', 'verify-ca'];
/** psql acts on these, and the driver does not. */
const IGNORED = [
  'service',
  'passfile',
  'sslcrl',
  'sslcrldir',
  'sslpassword',
  'channel_binding',
  'gssencmode',
  'require_auth',
  'requiressl',
];

export interface DatabaseUrl {
  readonly connectionString: string;
  readonly ignored: readonly string[];
}

export function readDatabaseUrl(url: string, flag: string): DatabaseUrl {
  const refusal = (problem: string): Failure => new Failure(`${flag} ${problem}`);
  const escaped = url.replace(/[?&]password=[^&]*/g, (pair) => pair.replaceAll('#', '%23'));
  const { scheme, login = '', rest = '', query = '', fragment } = PARTS.exec(escaped)?.groups ?? {};
  if (!scheme) throw refusal('must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE.');
  const pairs = query.split('&').filter(Boolean);
  const given = new URLSearchParams(query);
  const [address = '', ...path] = rest.split('/');
  if ([address, given.get('host'), given.get('hostaddr'), given.get('port')].some((part) => part?.includes(',')))
    throw refusal('names several hosts, and Berth takes one. Give an address that follows the primary.');
  if (given.get('sslrootcert') === 'system')
    throw refusal(
      "has sslrootcert=system. Leave it out and use sslmode=verify-full, which checks against Node's roots.",
    );

  // Of a parameter that is given twice, the driver takes the last.
  const mode = given.getAll('sslmode').at(-1) ?? '';
  if (FULLY_VERIFIED_MODES.includes(mode) && given.get('uselibpqcompat') !== 'true') pairs.push('sslmode=verify-full');
  const hostAddress = given.get('hostaddr');
  if (hostAddress && /^(:|$)/.test(address) && !given.has('host'))
    pairs.push(`host=${encodeURIComponent(hostAddress)}`);
  // psql lets dbname win. But format version 1 did not, and its data is in the database that the path names.
  const database = path.join('/') || encodeURI(given.get('dbname') ?? '');
  const connectionString = `${scheme}${login.replace(/[#?]/g, encodeURIComponent)}${address}/${database}?${pairs.join('&')}`;
  checkReadable(connectionString, refusal);
  const ignored = [...IGNORED, ...(path.join('/') ? ['dbname'] : [])].filter((name) => given.has(name));
  return { connectionString, ignored: fragment ? [...ignored, 'all that follows #'] : ignored };
}

function checkReadable(connectionString: string, refusal: (problem: string) => Failure): void {
  let port: number;
  try {
    ({ port } = new Client({ connectionString }));
  } catch (error) {
    const { syscall, message } = error as NodeJS.ErrnoException;
    if (syscall) throw refusal(`names a file that cannot be read: ${message}.`);
    if (!(error instanceof TypeError || error instanceof URIError)) throw refusal(`cannot be used: ${message}`);
    throw refusal('is not a valid URL. In a password, write / as %2F and % as %25, or use PGPASSWORD.');
  }
  if (!(port >= 1 && port <= 65_535)) throw refusal('needs a port from 1 to 65535.');
}

const LIBPQ_MODE = 'add uselibpqcompat=true&sslmode=require, which encrypts without checking the server, as psql does';
const ADVICE: readonly (readonly [RegExp, string])[] = [
  [/does not support SSL/, 'Berth never falls back to a plain connection. For one, use sslmode=disable.'],
  [/no encryption|SSL off/, `If the server wants TLS, use sslmode=verify-full, or ${LIBPQ_MODE}.`],
  [
    /certificate|altnames/i,
    `Name the server as its certificate does and give its CA with sslrootcert=FILE, or ${LIBPQ_MODE}.`,
  ],
];

/** For a connection that failed, where the reason alone would not say what to change. */
export function adviceFor(reason: string): string | undefined {
  return ADVICE.find(([pattern]) => pattern.test(reason))?.[1];
}
