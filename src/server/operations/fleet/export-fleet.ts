import type { FleetDocument } from '../../../core/fleet-file/document.ts';
import { documentFor } from '../../../core/fleet-file/export.ts';
import { selectsHost } from '../../../core/labels/selection.ts';
import type { Selector } from '../../../core/labels/selector.ts';
import { filtering } from '../../../support/collections.ts';
import { paced } from '../../../support/pacing.ts';
import type { Service } from '../service.ts';

export async function exportFleet({ mirror }: Service, selector: Selector | undefined): Promise<FleetDocument> {
  const trees = [...(await mirror.current()).trees.values()];
  return paced(documentFor(await paced(filtering(trees, (tree) => !selector || selectsHost(selector, tree)))));
}
