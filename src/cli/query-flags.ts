import { InvalidArgumentError, Option, type Command } from 'commander';
import type { Request } from '../api/schemas.ts';
import type { Labels } from '../api/schemas.ts';
import { requestFrom } from '../frontend/request.ts';
import { Failure } from '../support/failure.ts';
import { repeatGroups } from '../support/repeat-groups.ts';
import { wholeNumber } from './options.ts';
import type { RemoteOptions } from './remote.ts';

/** For a command that takes an /allocation_candidates query as text, as flags, or as both. */
export function withQuery<Options extends RemoteOptions>(
  command: Command,
  run: (query: string, options: Options) => Promise<void>,
): Command {
  const flags = new QueryFlags(command.argument('[query]', 'an /allocation_candidates query, or its whole URL'));
  return command.action((given: string | undefined, options: Options) => {
    const query = flags.queryWith(given);
    if (query === '') throw new Failure('Give a query, or at least one --resource, such as --resource VCPU=4.');
    return run(query, options);
  });
}

/** The `openstack allocation candidate list` flags. Each applies to the --group before it, so order matters. */
export class QueryFlags {
  readonly #pairs: [key: string, value: string][] = [];
  #suffix = '';

  constructor(command: Command) {
    const inGroup = (key: string, spell: (value: string) => string) => (value: string) =>
      this.#pairs.push([key + this.#suffix, spell(value)]);
    const anyOf = (value: string): string => (value.includes(',') ? `in:${value}` : value);
    command
      .option('--resource <class=amount>', 'an amount that must fit; repeatable', inGroup('resources', spellAmount))
      .option('--required <trait>', 'a trait that is needed; A,B takes either; repeatable', inGroup('required', anyOf))
      .option(
        '--forbidden <trait>',
        'a trait that rules a provider out; repeatable',
        inGroup('required', (value) => value.replace(/^|,/g, '$&!')),
      )
      .option(
        '--member-of <aggregate>',
        'an aggregate to be in; A,B takes either; repeatable',
        inGroup('member_of', anyOf),
      )
      .option('--in-tree <uuid>', 'only the tree of this provider', inGroup('in_tree', String))
      .option(
        '--group <suffix>',
        'the flags that follow form a group, which one provider must serve',
        (suffix) => (this.#suffix = suffix),
      )
      .option('--group-count <count>', 'so many groups like the present --group, as for several devices', (value) => {
        if (!this.#suffix) throw new InvalidArgumentError('Give a --group before it.');
        return this.#pairs.push([`count${this.#suffix}`, String(wholeNumber(1, 64)(value))]);
      })
      .addOption(
        new Option('--group-policy <policy>', 'whether groups need different providers').choices(['none', 'isolate']),
      )
      .on('option:group-policy', (policy: string) => this.#pairs.push(['group_policy', policy]));
  }

  /** Joins the flags to a query that was given as text, or as part of a URL. */
  queryWith(text: string = ''): string {
    const query = new URLSearchParams(text.slice(text.indexOf('?') + 1).trim());
    for (const [key, value] of this.#pairs) {
      // Of repeated resources parameters only the last would count.
      if (key.startsWith('resources') && query.has(key)) query.set(key, `${query.get(key)},${value}`);
      else query.append(key, value);
    }
    if (this.#suffix && !query.has('group_policy')) query.set('group_policy', 'none');
    return new URLSearchParams(repeatGroups([...query], (why) => new Failure(why))).toString();
  }

  /** The flags as a placement's `request`. Undefined if none was given. */
  document(): Request | undefined {
    const query = this.queryWith();
    return query ? requestFrom(query) : undefined;
  }
}

export function labelOption(): Option {
  return new Option('--label <key=value>', 'a label, by which rules find it; repeatable').argParser(addLabel);
}

function addLabel(text: string, earlier: Labels = {}): Labels {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (key === undefined || value === undefined) throw new InvalidArgumentError('Use key=value, such as app=db.');
  return { ...earlier, [key]: value };
}

function spellAmount(value: string): string {
  if (!/^\w+[=:]\d+(,\w+[=:]\d+)*$/.test(value)) throw new InvalidArgumentError('Use CLASS=AMOUNT, such as VCPU=4.');
  return value.replaceAll('=', ':').toUpperCase();
}
