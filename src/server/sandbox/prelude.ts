/**
 * Runs inside QuickJS before the script. `host` is the only way out, and carries only strings. A script can tamper
 * with what this code relies on, so it only translates: every decision is made outside, in `BuiltIns`.
 */
export const PRELUDE = `(host) => {
  'use strict';
  const { parse, stringify } = JSON;
  const { Error, TypeError, String } = globalThis;

  const json = (value) => {
    try { return stringify(value); } catch { return undefined; }
  };
  const show = (value) => (typeof value === 'object' && !(value instanceof Error) && json(value)) || String(value);
  const ask = (name, argument, stack = '') => {
    const answer = parse(host(name, argument, stack));
    if (answer.typeError) throw new TypeError(answer.typeError);
    if (answer.error) throw new Error(answer.error);
    return answer.value;
  };

  for (const name of ['set_target', 'get_project', 'get_instances', 'get_cluster_member_resources']) {
    globalThis[name] = (value) => ask(name, value === undefined ? '' : (json(value) ?? 'null'), new Error().stack);
  }
  for (const name of ['log_info', 'log_warn', 'log_error']) {
    globalThis[name] = (...values) => ask(name, stringify(values.map(show).join(' ')));
  }
  globalThis.fail = (message = '') => ask('fail', stringify(show(message)));

  let allLabels;
  const candidate = (server_name, free, index) => ({
    server_name,
    get labels() { return (allLabels ??= parse(host('labels', '', '')))[index]; },
    set labels(value) { this.labels; allLabels[index] = value; },
    free,
  });

  return {
    kind: () => (typeof instance_placement === 'function' ? instance_placement[Symbol.toStringTag] ?? 'Function' : ''),
    place(call) {
      const { request, names, free } = parse(call);
      const result = instance_placement(request, names.map((name, index) => candidate(name, free[index], index)));
      return typeof result?.then === 'function' ? 'promise' : '';
    },
    show,
    stack: (error) => String(error?.stack),
  };
}`;
