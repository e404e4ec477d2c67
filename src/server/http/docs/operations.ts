// The operations of a description as the page needs them, and the request that their examples make up.
import type { Description, Schema } from '../../../support/openapi.ts';

export interface Part {
  readonly required?: boolean;
  readonly description?: string;
  readonly content?: Record<string, { schema?: Schema; example?: unknown }>;
}

export interface DescribedParameter extends Part {
  readonly name: string;
  readonly in: string;
  readonly schema: Schema;
  readonly example?: string | Record<string, string>;
}

export interface Described extends Part {
  readonly method: string;
  readonly path: string;
  readonly operationId: string;
  readonly tags: readonly string[];
  readonly summary: string;
  /** Those of its path too. */
  readonly parameters: readonly DescribedParameter[];
  readonly requestBody?: Part;
  readonly responses: Record<string, Part & { readonly 'x-dry-run'?: true }>;
  readonly 'x-access-rule'?: string;
}

export function operationsOf(description: Description): Described[] {
  return Object.entries(description.document.paths).flatMap(([path, item = {}]) => {
    const { parameters: shared = [], ...methods } = item;
    return Object.entries(methods).map(([method, operation]) => {
      const parameters = [shared, operation?.parameters ?? []].flat();
      return description.expand({ ...operation, parameters, path, method: method.toUpperCase() }) as Described;
    });
  });
}

export const contentOf = (part: Part | undefined): { schema?: Schema; example?: unknown } =>
  Object.values(part?.content ?? {})[0] ?? {};

export function curlCommand({ method, path, parameters, requestBody }: Described): string {
  const examplesIn = (place: string): [string, string][] =>
    parameters
      .filter((parameter) => parameter.in === place)
      .flatMap(({ name, example = {} }) => Object.entries(typeof example === 'string' ? { [name]: example } : example));
  const filled = examplesIn('path').reduce((text, [name, value]) => text.replace(`{${name}}`, value), path);
  const query = examplesIn('query').map((pair) => pair.join('='));
  const headers = examplesIn('header').map(([name, value]) => `-H '${name}: ${value}'`);
  const { example: body } = contentOf(requestBody);
  return [
    `curl -X ${method} "$BERTH_URL${filled}${query.length > 0 ? `?${query.join('&')}` : ''}"`,
    ['-H "X-Auth-Token: $BERTH_TOKEN"', ...headers].join(' '),
    ...(body ? [`-H 'Content-Type: application/json'`, `-d '${JSON.stringify(body)}'`] : []),
  ].join(' \\\n  ');
}
