// Asks Berth whether a request fits. A dry run of the placement decides, as it alone keeps rules, quotas and the script.
import type { Explanation, Headroom, Placed } from '../../api/schemas.ts';
import { BerthError } from '../../client/client.ts';
import { requestFrom } from '../../frontend/request.ts';
import { normalUuid } from '../../support/uuid.ts';
import type { Session } from '../session.ts';
import type { Question } from './question.ts';

export interface Verdict {
  readonly question: Question;
  readonly fits: boolean;
  readonly reason: string;
  readonly explanation: Explanation;
  /** Only a refused placement has a funnel with the rules in it. */
  readonly explainsRules: boolean;
  readonly headroom: Headroom | undefined;
  /** Undefined if the token may not try a placement. */
  readonly chosen: readonly Placed[] | undefined;
}

export async function judge(session: Session, question: Question): Promise<Verdict> {
  const { client, may } = session;
  const { query, count, project, labels } = question;
  const label = Object.entries(labels).map((pair) => pair.join('='));
  // It goes first, because it words a bad request best.
  const explanation = await client.explain(query);
  const uuids = Array.from({ length: count }, newUuid);
  const [headroom, outcome] = await Promise.all([
    may('berth:headroom') ? client.getHeadroom(query, { label, project_id: project }) : undefined,
    may('berth:placements') ? tryPlacing(session, question, uuids) : undefined,
  ]);
  const known = { question, headroom, explanation, explainsRules: false };
  if (outcome instanceof BerthError) {
    const explained = outcome.explanation && { explanation: outcome.explanation, explainsRules: true };
    // The UUIDs are made up, and mean nothing to the reader.
    const reason = uuids.reduce((text, uuid, index) => text.replaceAll(uuid, `no. ${index + 1}`), outcome.message);
    return { ...known, ...explained, fits: false, reason, chosen: [] };
  }
  if (outcome) return { ...known, fits: true, reason: '', chosen: outcome };
  const fits = (headroom?.count ?? explanation.fitting) >= count;
  return { ...known, fits, reason: (headroom ?? explanation).summary, chosen: undefined };
}

async function tryPlacing(
  { client }: Session,
  { query, project, labels }: Question,
  uuids: readonly string[],
): Promise<readonly Placed[] | BerthError> {
  const alike = { project_id: project, user_id: project, labels, request: requestFrom(query) };
  const consumers = uuids.map((uuid) => ({ uuid, ...alike }));
  try {
    return (await client.place({ consumers, dry_run: true })).placements;
  } catch (error) {
    if (error instanceof BerthError && error.status === 409) return error;
    throw error;
  }
}

/** A page that is served over plain HTTP has no crypto.randomUUID. */
function newUuid(): string {
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  return normalUuid(bytes.map((byte) => byte.toString(16).padStart(2, '0')).join(''));
}
