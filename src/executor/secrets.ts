// Output is stored on the server, and a command may print its secrets by accident, as `set -x` does.
const SECRET_NAME = /TOKEN|SECRET|PASS|_PWD|KEY|CREDENTIAL|COOKIE|PRIVATE|AUTH(ORIZATION)?$/i;
const PASSWORD_IN_URL = /:\/\/[^\s:/@]*:([^\s/]+)@/g;
/** Masking "1" or "no" would hide nothing, and ruin the output. */
const SHORTEST_SECRET = 4;
const MASK = '***';

/** Each line of a secret counts by itself, since a terminal on the way changes line ends. */
export function secretsIn(env: NodeJS.ProcessEnv, token: string = ''): string[] {
  const values = Object.entries(env).flatMap(([name, value = '']) => [
    ...(SECRET_NAME.test(name) ? [value] : []),
    ...[...value.matchAll(PASSWORD_IN_URL)].map(([, password = '']) => password),
  ]);
  const lines = [token, ...values].flatMap((value) => value.split('\n')).map((line) => line.trim());
  return [...new Set(lines)].filter(({ length }) => length >= SHORTEST_SECRET);
}

/** The text from `start` on. Secrets are found before the cut, so that it cannot leave half of one. */
export function maskedFrom(text: string, start: number, secrets: readonly string[]): string {
  const hidden = new Uint8Array(text.length);
  for (const secret of secrets) {
    for (let at = text.indexOf(secret); at >= 0; at = text.indexOf(secret, at + 1))
      hidden.fill(1, at, at + secret.length);
  }
  let masked = '';
  for (let at = start; at < text.length; at++) {
    if (!hidden[at]) masked += text[at];
    else if (at === start || !hidden[at - 1]) masked += MASK;
  }
  return masked;
}
