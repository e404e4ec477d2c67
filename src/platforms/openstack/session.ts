import { Failure } from '../../support/failure.ts';
import { credentialsFrom, type Credentials } from './credentials.ts';
import type { Answer, Environment, Outgoing, Patience, Send } from '../http.ts';
import { openStackSender } from './network.ts';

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
    this.#send = openStackSender(env, patience);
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

  get<Body>(url: string, headers: Record<string, string>): Promise<Answer<Body>> {
    return this.send({ method: 'GET', url, headers });
  }

  /** A request that is refused with 401 has had no effect, so it is sent again after a new login. */
  async send<Body>(outgoing: Outgoing): Promise<Answer<Body>> {
    const sendWith = (token: string): Promise<Answer<Body>> =>
      this.#send({ ...outgoing, headers: { ...outgoing.headers, 'x-auth-token': token } });
    const login = this.#current();
    const answer = await sendWith((await login).token);
    if (answer.status !== 401) return answer;
    if (this.#login === login) this.#login = undefined;
    return sendWith(await this.token());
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
    const login = { method: 'POST', url: `${authUrl}/auth/tokens`, body: { auth }, isRepeatable: true } as const;
    const { status, headers, body } = await this.#send<{ token?: { catalog?: Catalog[] } }>(login);
    const token = headers['x-subject-token'];
    if (status === 201 && typeof token === 'string') return { token, catalog: body?.token?.catalog ?? [] };
    // Keystone's own message may quote the request, secret included.
    throw new Failure(`Keystone refused the login with ${status}. Check the OS_* variables.`);
  }
}
