// What a row says of whether its server still exists, and whether it is moving.
import { Failure } from '../../support/failure.ts';
import { excerpt } from '../../support/text.ts';
import { canonicalUuid } from '../../support/uuid.ts';

// Nova's API statuses and its database's vm_states. A server in a settled one is on its host, and only there.
const SETTLED = /^(active|shutoff|stopped|paused|suspended|rescued?|shelved|error)$/i;
const UNSETTLED =
  /^(build(ing)?|rebuild|migrating|resized?|(verify|revert)_resize|shelved_offloaded|(hard_)?reboot|password|unknown)$/i;
const SOFT_DELETED = /^soft[-_]deleted?$/i;
const DELETED = /^deleted$/i;
/** Nova's task states. */
const TASK =
  /^(scheduling|block_device_mapping|networking|spawning|updating_password|(un)?(pausing|rescuing)|suspending|resuming|powering-o(n|ff)|migrating|(soft-)?deleting|restoring|(un)?shelving(_[a-z_]+)?|re(boot|build)ing(_hard)?|(image|resize|reboot|rebuild)_[a-z_]+)$/;

const YES = /^(true|t|yes|y|1)$/i;
const NO = /^(false|f|no|n|0|0000-00-00.*)$/i;
const ID_OR_TIME = /^(\d+|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b.*)$/;

export const isTaskState = (word: string): boolean => TASK.test(word);
export const isServerState = (word: string): boolean =>
  [SETTLED, UNSETTLED, SOFT_DELETED, DELETED].some((states) => states.test(word));
export const isDeletionMark = (word: string): boolean => [YES, NO, ID_OR_TIME].some((marks) => marks.test(word));

/** A field as text, or undefined if it is absent or null. */
type Words = (key: string) => string | undefined;

export function isDeleted(place: string, word: Words): boolean {
  const marked = (key: string): boolean | undefined => {
    const mark = word(key);
    if (mark === undefined) return undefined;
    // OpenStack's tables mark a deleted row with its own id.
    if (isDeletionMark(mark) || canonicalUuid(mark)) return !NO.test(mark);
    throw new Failure(`${place}: ${key} must be true, false, a number or a time, not "${excerpt(mark)}".`);
  };
  const [deleted, hasTime] = [marked('deleted'), marked('deleted_at')];
  if (deleted !== undefined) return deleted;
  // Nova sets deleted_at for a soft deletion too, and such a server keeps its resources.
  const state = word('vm_state') ?? word('status');
  if (state !== undefined && isServerState(state)) return DELETED.test(state);
  return hasTime === true && word('task_state') === undefined;
}

/** `isNova` says that a status is Nova's, so that one Berth does not know is a doubt and not another tool's word. */
export function isInTransition(place: string, word: Words, hasHost: boolean, isNova: boolean): boolean {
  const flag = word('in_transition') ?? 'false';
  if (!YES.test(flag) && !NO.test(flag)) throw new Failure(`${place}: in_transition must be true or false.`);
  const status = word('status');
  const states = [word('vm_state'), status && (isNova || isServerState(status)) ? status : undefined];
  const isUnsettled = (state: string): boolean => !SETTLED.test(state) || (/^error$/i.test(state) && !hasHost);
  return YES.test(flag) || word('task_state') !== undefined || states.some((state) => state && isUnsettled(state));
}
