import { Failure } from '../../support/failure.ts';
import { credentialsFrom, type Credentials, type Environment } from './credentials.ts';
import { createSender, type Answer, type Patience, type Send } from './http.ts';

interface Catalog {
  readonly type: string;
  readonly endpoints: readonly { interface: string; region_id?: string; region?: string; url: string }[];
}

interface Login {
  readonly token: string;
  readonly catalog: readonly Catalog[];
}

/** A Keystone login, made on first use and again when its token stops working. */
export class KeystoneSession {
  readonly credentials: Credentials;
  readonly #send: Send;
  #login: Promise<Login> | undefined;

  constructor(env: Environment, patience?: Patience) {
    this.credentials = credentialsFrom(env);
    this.#send = createSender(env, patience);
  }

  async token(): Promise<string> {
    return (await this.#current()).token;
  }

  async endpoint(type: string): Promise<string> {
    const { region, endpointInterface } = this.credentials;
    const matches = (await this.#current()).catalog
      .flatMap((service) => (service.type === type ? service.endpoints : []))
      .filter(
        (endpoint) =>
          endpoint.interface === endpointInterface && (!region || (endpoint.region_id ?? endpoint.region) === region),
      );
    const wanted = `${endpointInterface} ${type} endpoint${region ? ` in ${region}` : ''}`;
    if (!matches[0])
      throw new Failure(`Keystone's catalog has no ${wanted}. Check OS_REGION_NAME, OS_INTERFACE and the project.`);
    if (new Set(matches.map(({ url }) => url)).size > 1)
      throw new Failure(`Keystone's catalog has more than one ${wanted}. Set OS_REGION_NAME.`);
    return matches[0].url.replace(/\/+$/, '');
  }

  async get<Body>(url: string, headers: Record<string, string>): Promise<Answer<Body>> {
    const login = this.#current();
    const answer = await this.#send<Body>('GET', url, { ...headers, 'x-auth-token': (await login).token });
    if (answer.status !== 401) return answer;
    if (this.#login === login) this.#login = undefined;
    return this.#send<Body>('GET', url, { ...headers, 'x-auth-token': await this.token() });
  }

  #current(): Promise<Login> {
    this.#login ??= this.#logIn().catch((error: unknown) => {
      this.#login = undefined;
      throw error;
    });
    return this.#login;
  }

  async #logIn(): Promise<Login> {
    const { authUrl, auth } = this.credentials;
    const { status, headers, body } = await this.#send<{ token?: { catalog?: Catalog[] } }>(
      'POST',
      `${authUrl}/auth/tokens`,
      {},
      { auth },
    );
    const token = headers['x-subject-token'];
    if (status === 201 && typeof token === 'string') return { token, catalog: body?.token?.catalog ?? [] };
    // Keystone's own message may quote the request, secret included.
    throw new Failure(`Keystone refused the login with ${status}. Check the OS_* variables.`);
  }
}
