import { childOf, type Field, isMapping, type Mapping } from '../../base/field.ts';

/** In an image, this stands for what the kustomization has already. */
const KEEP = '*';

/**
 * Changes a kustomization as Argo CD does, with `kustomize edit`. That differs from a layer on top:
 * a prefix or an image replaces the written one, and patches apply before the file's own `replicas`.
 */
export function editedKustomization(written: Field, edits: Mapping): Mapping {
  const edited = Object.entries(edits).map(([key, value]) => [
    key,
    editedEntry(written.get(key), value),
  ]);
  return { ...(isMapping(written.value) && written.value), ...Object.fromEntries(edited) };
}

function editedEntry(written: Field, edit: unknown): unknown {
  if (isMapping(edit)) return { ...(isMapping(written.value) && written.value), ...edit };
  if (!Array.isArray(edit)) return edit;
  const items = new Map(written.items().map(({ value }) => [identityOf(value), value]));
  for (const item of edit) items.set(identityOf(item), withKept(item, items.get(identityOf(item))));
  return [...items.values()];
}

/** Images and replicas go by their name, and components by their path. Any other item is added. */
function identityOf(item: unknown): unknown {
  return childOf(item, 'name') ?? item;
}

function withKept(item: unknown, earlier: unknown): unknown {
  if (!isMapping(item)) return item;
  return Object.fromEntries(
    Object.entries(item).map(([key, value]) => [
      key,
      value === KEEP ? childOf(earlier, key) : value,
    ]),
  );
}
