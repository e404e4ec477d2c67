// Counting arguments that prove a group cannot be placed, where backtracking would try every order of the hosts.
import type { Budget } from '../candidates/budget.ts';
import { groupBy, unique } from '../model/collections.ts';
import { groupsOf } from '../model/policy.ts';
import type { Tree } from '../model/tree.ts';
import type { Board } from './board.ts';
import { domainOf } from './bonds.ts';
import { Ranking } from './ranking.ts';
import { kindOf, type Wish } from './wish.ts';

/** Consumers that are alike, and the hosts that any one of them could take if it came alone. */
interface Kind {
  readonly wishes: readonly Wish[];
  readonly hosts: readonly Tree[];
}

/** Each choice only takes hosts away from the later ones, so what is short now stays short. */
export function* isHopeless(board: Board, wishes: readonly Wish[], budget: Budget): Generator<void, boolean> {
  const kinds: Kind[] = [];
  for (const alike of groupBy(wishes, (wish) => kindOf(board.policy, wish)).values()) {
    const options = yield* new Ranking(board, alike[0]!, budget, undefined).best(Infinity);
    const kind = { wishes: alike, hosts: options.map(({ host }) => host) };
    if (roomFor(board, kind) < alike.length) return true;
    kinds.push(kind);
  }
  return lacksTotal(board, kinds) || lacksDomains(board, kinds);
}

function roomFor(board: Board, { wishes, hosts }: Kind): number {
  const { amounts } = wishes[0]!;
  const classes = ownClasses(board, wishes);
  const roomOn = (host: Tree): number =>
    Math.min(...classes.map((name) => Math.floor(freeOn(board, host, name) / amounts[name]!)));
  return hosts.reduce((sum, host) => sum + roomOn(host), 0);
}

function lacksTotal(board: Board, kinds: readonly Kind[]): boolean {
  const [wishes, hosts] = [kinds.flatMap((kind) => kind.wishes), unique(kinds.flatMap((kind) => kind.hosts))];
  return ownClasses(board, wishes).some(
    (name) =>
      wishes.reduce((sum, { amounts }) => sum + (amounts[name] ?? 0), 0) >
      hosts.reduce((sum, host) => sum + freeOn(board, host, name), 0),
  );
}

function lacksDomains({ policy }: Board, kinds: readonly Kind[]): boolean {
  const memberships = kinds.flatMap((kind) =>
    groupsOf(policy, kind.wishes[0]!.subject)
      .filter(({ rule }) => rule.kind === 'apart' && rule.strict)
      .map((group) => ({ ...group, ...kind })),
  );
  return [...groupBy(memberships, ({ key }) => key).values()].some((members) => {
    const domains = new Set(members.flatMap(({ rule, hosts }) => hosts.map((host) => domainOf(host, rule.across))));
    return domains.size < members.reduce((sum, { wishes }) => sum + wishes.length, 0);
  });
}

/** The classes asked for that no host could borrow. */
function ownClasses({ fleet }: Board, wishes: readonly Wish[]): string[] {
  return unique(wishes.flatMap(({ amounts }) => Object.keys(amounts))).filter(
    (name) => fleet.sharers(name).length === 0,
  );
}

function freeOn({ table }: Board, { root }: Tree, resourceClass: string): number {
  return table.column(resourceClass).free[table.positionOf(root.uuid)!]!;
}
