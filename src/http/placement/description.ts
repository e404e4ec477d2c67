import { Description } from '../description.ts';

export const placementDescription = new Description('openapi/placement.yaml');
