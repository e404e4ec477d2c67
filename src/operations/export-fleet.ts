import type { FleetDocument } from '../fleet-file/document.ts';
import { documentFor } from '../fleet-file/export.ts';
import { selectsHost } from '../model/selection.ts';
import type { Selector } from '../model/selector.ts';
import { paced } from './pacing.ts';
import type { Service } from './service.ts';

export async function exportFleet({ mirror }: Service, selector: Selector | undefined): Promise<FleetDocument> {
  const trees = [...(await mirror.current()).trees.values()];
  return paced(documentFor(trees.filter((tree) => !selector || selectsHost(selector, tree))));
}
