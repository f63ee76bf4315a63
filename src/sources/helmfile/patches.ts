import { Field } from '../../base/field.ts';
import { locationOf } from '../../base/source-file.ts';
import type { Deployment } from '../deployment.ts';
import { postRendered } from '../flux/post-render.ts';
import { type RenderJob, withChange } from '../source.ts';
import { NEEDS_PROGRAM, Obstacle } from './obstacle.ts';
import { fieldsAt } from './release-values.ts';
import type { Release } from './release.ts';

/**
 * Reads a release's patches, and returns the function that makes a job apply them.
 * @throws InputError, Obstacle
 */
export function withPatches(release: Release): (job: RenderJob, to: Deployment) => RenderJob {
  const { spec, entry, inputs } = release;
  // A transformer may be a plugin of kustomize, so only helmfile applies those.
  for (const key of ['transformers', 'forceNamespace'].filter((each) => spec.last(each))) {
    if (inputs.context.options.allowPlugins)
      throw new Obstacle(NEEDS_PROGRAM, key, locationOf(entry.locate()));
    inputs.unknown.add(`${key}, which helmfile applies with --allow-plugins`);
  }
  const read = (key: string) => spec.items(key).flatMap((each) => fieldsAt(each, release));
  const written = [
    ...read('strategicMergePatches').map((field) => ({ field, target: undefined })),
    ...read('jsonPatches').map((each) => ({
      field: each.get('patch'),
      target: each.valueAt('target'),
    })),
  ].filter(({ field }) => field.isSet);
  if (written.length === 0) return (job) => job;
  const patches = written.map(({ field, target }) => ({
    patch: JSON.stringify(field.value),
    target,
  }));
  const renderer = new Field(
    { patches },
    { locate: ([, index]) => (written[Number(index)]?.field ?? entry).locate() },
  );
  return (job, { namespace }) => ({
    ...withChange(job, (unit, context) =>
      postRendered(unit, renderer, namespace ?? context.options.namespace, context),
    ),
    // A patch may come from a file or a template, and then the release's entry does not show its change.
    declarations: job.declarations?.map((each) => ({
      ...each,
      settings: [each.settings, patches],
    })),
  });
}
