import { LAZY_ARRAY } from './lazy-array.ts';

/**
 * Runs inside QuickJS before the script. `host` is the only way out, and takes only strings. A script can tamper
 * with what this code relies on, so it only translates: every decision is made outside, in `BuiltIns`.
 */
export const PRELUDE = `(host) => {
  'use strict';
  const { stringify } = JSON;
  const { Error, TypeError, String } = globalThis;

  const json = (value) => {
    try { return stringify(value); } catch { return undefined; }
  };
  const show = (value) => (typeof value === 'object' && !(value instanceof Error) && json(value)) || String(value);
  const ask = (name, argument, stack = '') => {
    const answer = host(name, argument, stack);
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

  // QuickJS's own would give every run the same numbers, since every run starts from the same memory. This is sfc32.
  let a, b, c, d;
  Math.random = function random() {
    if (a === undefined) ({ a, b, c, d } = ask('seed', ''));
    const sum = (a + b + (d = (d + 1) | 0)) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return (sum >>> 0) / 2 ** 32;
  };

  const lazyArray = ${LAZY_ARRAY};
  const withLazyLabels = ({ server_name, free }, load, index) => ({
    server_name,
    get labels() { return load()[index]; },
    set labels(value) { load()[index] = value; },
    free,
  });
  const addCandidates = (array, all) => {
    const from = array.length;
    const { hosts, isLast } = ask('candidates', stringify({ __proto__: null, from, all }));
    const { stock } = prelude;
    const count = hosts.length;
    let labels;
    const load = () => (labels ??= ask('labels', stringify({ __proto__: null, from, count })));
    for (let index = 0; index < count; index++) {
      let host = hosts[index];
      if (typeof host === 'number') host = stock[host];
      array[from + index] = host.labels ? host : withLazyLabels(host, load, index);
    }
    return isLast;
  };

  const prelude = {
    stock: undefined,
    kind: () => (typeof instance_placement === 'function' ? instance_placement[Symbol.toStringTag] ?? 'Function' : ''),
    place() {
      const result = instance_placement(ask('request', ''), lazyArray(addCandidates));
      return typeof result?.then === 'function' ? 'promise' : '';
    },
    show,
    stack: (error) => String(error?.stack),
  };
  return prelude;
}`;
