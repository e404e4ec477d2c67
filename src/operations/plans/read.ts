import { Refusal } from '../../model/refusal.ts';
import type { Plan, PlanSummary } from '../../plans/plan.ts';
import * as plans from '../../store/plans.ts';
import type { Service } from '../service.ts';

export const planNotFound = (id: string | number): Refusal =>
  new Refusal(404, `There is no plan ${id}.`, 'berth.plan_not_found');

export async function getPlan({ database }: Service, id: number): Promise<Plan> {
  const plan = await database.snapshot((snapshot) => plans.readPlan(snapshot, id));
  if (!plan) throw planNotFound(id);
  return plan;
}

export function listPlans({ database }: Service, before: number | undefined, limit: number): Promise<PlanSummary[]> {
  return plans.listPlans(database, before, limit);
}
