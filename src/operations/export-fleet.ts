import type { FleetDocument } from '../fleet-file/document.ts';
import { documentFor } from '../fleet-file/export.ts';
import { filtering } from '../model/collections.ts';
import { selectsHost } from '../model/selection.ts';
import type { Selector } from '../model/selector.ts';
import { paced } from '../support/pacing.ts';
import type { Service } from './service.ts';

export async function exportFleet({ mirror }: Service, selector: Selector | undefined): Promise<FleetDocument> {
  const trees = [...(await mirror.current()).trees.values()];
  return paced(documentFor(await paced(filtering(trees, (tree) => !selector || selectsHost(selector, tree)))));
}
