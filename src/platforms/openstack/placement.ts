// Another Placement's API. Berth sends it nothing but GETs.
import type { ValidateFunction } from 'ajv';
import { Failure } from '../../support/failure.ts';
import { excerpt } from '../../support/text.ts';
import { COMMAND_PATIENCE, type Answer, type Environment } from '../http.ts';
import { openStackSender } from './network.ts';
import { ANSWERS } from './placement-answers.ts';
import { KeystoneSession } from './session.ts';

/** Consumer generations came with this microversion. */
const OLDEST_MINOR = 28;
/** A later one may change the answers. */
const NEWEST_MINOR = 39;
const CHECK_URL = "Check that --from is Placement's endpoint, with its prefix if it has one.";

export type Get = (url: string, headers: Record<string, string>) => Promise<Answer<unknown>>;

export interface Placement {
  readonly microversion: string;
  read<Body>(path: string, isValid: ValidateFunction<Body>): Promise<Answer<Body> & { body: Body }>;
}

/** With the token if there is one, and otherwise with a Keystone login. */
export function authenticatedGet(token: string | undefined, env: Environment): Get {
  if (token) {
    const send = openStackSender(env);
    return (url, headers) => send({ method: 'GET', url, headers: { ...headers, 'x-auth-token': token } });
  }
  if (!env.OS_AUTH_URL) throw new Failure('Say how to log in to the source: pass --token, or source an openrc file.');
  const session = new KeystoneSession(env);
  return (url, headers) => session.get(url, headers);
}

export async function connectToPlacement(url: string, get: Get): Promise<Placement> {
  const readWith =
    (headers: Record<string, string>): Placement['read'] =>
    async (path, isValid) =>
      checked(path, await get(url + path, headers), isValid);

  const highest = (await readWith({})('/', ANSWERS.versions)).body.versions[0].max_version;
  const minor = Math.min(Number(highest.split('.')[1]), NEWEST_MINOR);
  if (minor < OLDEST_MINOR) {
    throw new Failure(
      `The source's highest microversion is ${highest}. Import needs 1.${OLDEST_MINOR} (Rocky) or later, ` +
        'which shows consumer generations.',
    );
  }
  return { microversion: `1.${minor}`, read: readWith({ 'openstack-api-version': `placement 1.${minor}` }) };
}

function checked<Body>(
  path: string,
  answer: Answer<unknown>,
  isValid: ValidateFunction<Body>,
): Answer<Body> & { body: Body } {
  const { status, body } = answer;
  if (status === 200 && isValid(body)) return { ...answer, body };
  const request = `GET ${excerpt(path)}`;
  // The source's own message is left out, since a proxy's may quote the token.
  if (status !== 200) throw new Failure(`The source answered ${status} to ${request}. ${adviceFor(status, path)}`);
  const { instancePath = '', message } = isValid.errors?.[0] ?? {};
  const problem = body === undefined ? 'it is not JSON' : `${excerpt(instancePath) || 'it'} ${message}`;
  throw new Failure(`Cannot use the source's answer to ${request}: ${problem}.${path === '/' ? ` ${CHECK_URL}` : ''}`);
}

function adviceFor(status: number, path: string): string {
  if (status === 401) return 'Check --token or the OS_* variables.';
  if (status === 403) return 'Import as a user with the admin role.';
  if (status >= 500 || status === 429)
    return `It was asked ${COMMAND_PATIENCE.delaysMs.length + 1} times. Check its log, or lower --concurrency.`;
  if (status === 404 && path.startsWith('/resource_providers/'))
    return 'The provider was deleted during the import. Stop whatever writes to the source, and import again.';
  return CHECK_URL;
}
