import { STATUS_CODES } from 'node:http';
import { Refusal } from '../../core/ledger/refusal.ts';
import { excerpt } from '../../support/text.ts';
import { escapeHtml } from './html.ts';

/** A refusal that adds headers to the answer, or fields to its error document. */
export class HttpRefusal extends Refusal {
  readonly headers: Readonly<Record<string, string>>;
  readonly fields: Readonly<Record<string, string>>;

  constructor(status: number, detail: string, extras: Partial<Pick<HttpRefusal, 'headers' | 'fields'>>) {
    super(status, detail);
    this.headers = extras.headers ?? {};
    this.fields = extras.fields ?? {};
  }
}

export const routeNotFound = (): Refusal => new Refusal(404, 'The resource could not be found.');

export const methodNotAllowed = (method: string, allowed: readonly string[]): Refusal =>
  new HttpRefusal(405, `The method ${method} is not allowed for this resource.`, {
    headers: { allow: allowed.join(', ') },
  });

export const unauthorized = (challenge: string, reason: string): Refusal =>
  new HttpRefusal(401, `The request you have made requires authentication. ${reason}`, {
    headers: { 'www-authenticate': challenge },
  });

export function errorDocument(refusal: Refusal, requestId: string, code?: string): string {
  const { status, message: detail } = refusal;
  const fields = refusal instanceof HttpRefusal ? refusal.fields : {};
  const error = {
    status,
    title: STATUS_CODES[status],
    detail,
    code,
    request_id: requestId,
  };
  return JSON.stringify({ errors: [{ ...error, ...fields, ...(code?.startsWith('berth.') && refusal.details) }] });
}

export function errorText({ status, message }: Refusal): string {
  return `${status} ${STATUS_CODES[status]}\n\n${message}\n`;
}

export function errorPage({ status, message }: Refusal): string {
  const title = `${status} ${STATUS_CODES[status]}`;
  const detail = escapeHtml(message);
  return `<!doctype html>\n<title>${title}</title>\n<h1>${title}</h1>\n<p>${detail}</p>\n`;
}

export function unstorable(field: string): Refusal {
  return new Refusal(400, `Invalid text in ${excerpt(field)}: it must be well-formed UTF-8 without NUL characters.`);
}
