// The JSON in steps.action. Earlier releases read and write it too, so it keeps their names and their nulls.
import type { Labels } from '../../../core/labels/labels.ts';
import type { Holdings } from '../../../core/ledger/consumer.ts';
import { holdUuidFor } from '../../../core/ledger/holds.ts';
import type { Action, MovedConsumer, StepConsumer, StepHost } from '../../../core/plans/step.ts';
import type { HostAction } from '../../../core/plans/step.ts';

interface ConsumerJson {
  readonly uuid: string;
  readonly project_id: string;
  readonly user_id: string;
  readonly consumer_type: string | null;
  readonly labels: Labels;
  readonly from: StepHost;
  readonly from_allocations: Holdings;
}

type StoppedJson = ConsumerJson & { readonly to: null; readonly to_allocations: null; readonly hold: null };
type MovedJson = ConsumerJson & { readonly to: StepHost; readonly to_allocations: Holdings; readonly hold: string };

export type ActionJson =
  | { readonly kind: 'move'; readonly host: null; readonly consumers: readonly MovedJson[] }
  | { readonly kind: 'stop' | 'start'; readonly host: null; readonly consumers: readonly StoppedJson[] }
  | { readonly kind: HostAction['kind']; readonly host: StepHost; readonly consumers: readonly [] };

export function actionFrom(json: ActionJson): Action {
  switch (json.kind) {
    case 'move':
      return {
        kind: json.kind,
        consumers: json.consumers.map((each) => ({
          ...consumerFrom(each),
          to: each.to,
          toAllocations: each.to_allocations,
        })),
      };
    case 'stop':
    case 'start':
      return { kind: json.kind, consumers: json.consumers.map(consumerFrom) };
    case 'start_host':
    case 'stop_host':
    case 'maintain_host':
      return { kind: json.kind, host: json.host };
  }
}

export function actionJson(action: Action): ActionJson {
  switch (action.kind) {
    case 'move':
      return { kind: action.kind, host: null, consumers: action.consumers.map(movedJson) };
    case 'stop':
    case 'start':
      return { kind: action.kind, host: null, consumers: action.consumers.map(stoppedJson) };
    case 'start_host':
    case 'stop_host':
    case 'maintain_host':
      return { kind: action.kind, host: action.host, consumers: [] };
  }
}

function consumerFrom(json: ConsumerJson): StepConsumer {
  const { uuid, project_id: projectId, user_id: userId, consumer_type: type, labels, from } = json;
  return { uuid, projectId, userId, type, labels, from, fromAllocations: json.from_allocations };
}

function stoppedJson({ uuid, projectId, userId, type, labels, from, fromAllocations }: StepConsumer): StoppedJson {
  const identity = { uuid, project_id: projectId, user_id: userId, consumer_type: type, labels };
  return { ...identity, from, from_allocations: fromAllocations, to: null, to_allocations: null, hold: null };
}

function movedJson(move: MovedConsumer): MovedJson {
  return { ...stoppedJson(move), to: move.to, to_allocations: move.toAllocations, hold: holdUuidFor(move.uuid) };
}
