import type { Field, Mapping } from '../../base/field.ts';
import { scalarTextOf } from './stored-data.ts';

/**
 * Returns the patches of a Kustomization or a post-renderer as kustomize takes them. Only Flux's own
 * keys are passed on, so that none can name a file. The older lists come last, which keeps the indexes.
 */
export function patchesOf(spec: Field): Mapping[] {
  const targeted = (item: Field, patch: string) => ({ patch, target: item.valueAt('target') });
  const itemsOf = (key: string) => spec.get(key).items();
  return [
    ...itemsOf('patches').map((item) => targeted(item, scalarTextOf(item.get('patch')))),
    ...itemsOf('patchesStrategicMerge').map(({ value }) => ({ patch: JSON.stringify(value) })),
    ...itemsOf('patchesJson6902').map((item) =>
      targeted(item, JSON.stringify(item.valueAt('patch') ?? [])),
    ),
  ];
}

export function imagesOf(spec: Field): Record<string, string>[] {
  return spec
    .get('images')
    .items()
    .map((image) =>
      Object.fromEntries(
        ['name', 'newName', 'newTag', 'digest']
          .filter((key) => image.get(key).isSet)
          .map((key) => [key, scalarTextOf(image.get(key))]),
      ),
    );
}
