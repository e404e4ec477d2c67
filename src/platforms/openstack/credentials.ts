// The usual OS_* variables, as the body of a Keystone login.
import { Failure } from '../../support/failure.ts';
import { excerpt } from '../../support/text.ts';
import type { Environment } from '../http.ts';

export interface Credentials {
  /** Ends in /v3. */
  readonly authUrl: string;
  readonly auth: object;
  readonly region: string | undefined;
  readonly endpointInterface: string;
}

const LOGINS: Readonly<Record<string, (env: Environment) => object>> = {
  password: passwordLogin,
  applicationcredential: applicationLogin,
  token: tokenLogin,
};

export function credentialsFrom(env: Environment): Credentials {
  return {
    authUrl: `${required(env, 'OS_AUTH_URL').replace(/(\/v3)?\/*$/, '')}/v3`,
    auth: loginFor(env),
    region: env.OS_REGION_NAME || undefined,
    endpointInterface: (env.OS_INTERFACE || env.OS_ENDPOINT_TYPE || 'public').replace(/URL$/, ''),
  };
}

/** An unknown type is refused, since the password of one, such as OpenID Connect's, is not meant for Keystone. */
function loginFor(env: Environment): object {
  const implied = env.OS_APPLICATION_CREDENTIAL_SECRET
    ? 'applicationcredential'
    : env.OS_TOKEN && !env.OS_PASSWORD
      ? 'token'
      : 'password';
  const type = env.OS_AUTH_TYPE || implied;
  const [, login] = Object.entries(LOGINS).find(([name]) => [name, `v3${name}`].includes(type.toLowerCase())) ?? [];
  if (login) return login(env);
  throw new Failure(
    `OS_AUTH_TYPE=${excerpt(type)} is not supported. Use password, v3applicationcredential, or token with an OS_TOKEN from "openstack token issue".`,
  );
}

function tokenLogin(env: Environment): object {
  return { identity: { methods: ['token'], token: { id: required(env, 'OS_TOKEN') } }, scope: scopeIn(env) };
}

function applicationLogin(env: Environment): object {
  const secret = required(env, 'OS_APPLICATION_CREDENTIAL_SECRET');
  const name = env.OS_APPLICATION_CREDENTIAL_ID ? undefined : env.OS_APPLICATION_CREDENTIAL_NAME;
  const which = name ? { name, user: userIn(env) } : { id: required(env, 'OS_APPLICATION_CREDENTIAL_ID') };
  return { identity: { methods: ['application_credential'], application_credential: { ...which, secret } } };
}

function passwordLogin(env: Environment): object {
  const user = { ...userIn(env), password: required(env, 'OS_PASSWORD') };
  return { identity: { methods: ['password'], password: { user } }, scope: scopeIn(env) };
}

function userIn(env: Environment): object {
  return env.OS_USER_ID
    ? { id: env.OS_USER_ID }
    : { name: required(env, 'OS_USERNAME'), domain: domainIn(env, 'USER') };
}

function scopeIn(env: Environment): object | undefined {
  const [id, name] = [env.OS_PROJECT_ID || env.OS_TENANT_ID, env.OS_PROJECT_NAME || env.OS_TENANT_NAME];
  if (id) return { project: { id } };
  if (name) return { project: { name, domain: domainIn(env, 'PROJECT') } };
  return env.OS_SYSTEM_SCOPE ? { system: { all: true } } : undefined;
}

function domainIn(env: Environment, of: 'USER' | 'PROJECT'): object {
  const [id, name] = [env[`OS_${of}_DOMAIN_ID`], env[`OS_${of}_DOMAIN_NAME`]];
  return name && !id ? { name } : { id: id || env.OS_DEFAULT_DOMAIN || 'default' };
}

function required(env: Environment, name: string): string {
  const value = env[name];
  if (!value)
    throw new Failure(
      `${name} is not set. Source an openrc file, with a password, an application credential or a token.`,
    );
  return value;
}
