// A scenario is `{ name, about, run }`, for measurements that need Berth's process or its database.
// `run(options)` starts its own Berth and returns sections of the report: see report.js.
import { apply } from './apply.js';
import { audit } from './audit.js';
import { ceilings } from './ceilings.js';
import { churn } from './churn.js';
import { openTransaction } from './open-transaction.js';
import { plans } from './plans.js';
import { plansAtScale } from './plans-at-scale.js';
import { quotas } from './quotas.js';
import { ruleChange } from './rule-change.js';
import { scale } from './scale.js';
import { source } from './source.js';
import { stalls } from './stalls.js';
import { usage } from './usage.js';

export const SCENARIOS = [
  ceilings,
  scale,
  ruleChange,
  churn,
  openTransaction,
  audit,
  plans,
  plansAtScale,
  quotas,
  usage,
  apply,
  source,
  stalls,
];
