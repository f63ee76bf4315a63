import { join } from 'node:path';
import type { Field } from '../../../base/field.ts';
import { statOf } from '../../../base/paths.ts';
import { InputError } from '../../../base/problem.ts';
import { Unseen } from '../../../base/unseen.ts';
import { LoadContext } from '../../context.ts';
import { locateRepository } from '../../repositories/locate.ts';
import type { RenderJob, Surroundings } from '../../source.ts';
import { withValues } from './fields.ts';
import type { StandIn } from './templating.ts';
import { holdsUnknown, UNKNOWN } from './unknown.ts';

export function sourcesOf(application: Field): Field[] {
  const several = application.get('spec', 'sources').items();
  return several.length > 0 ? several : [application.get('spec', 'source')];
}

/** Whether it is known which files an Application renders, even if some of its values are not. */
export function hasKnownFiles(application: Field): boolean {
  return !sourcesOf(application).some((source) =>
    holdsUnknown([
      ...['repoURL', 'path', 'chart', 'directory'].map((key) => source.valueAt(key)),
      source.valueAt('helm', 'valueFiles'),
      source.valueAt('kustomize', 'components'),
    ]),
  );
}

/** A folder that is absent shows that this Argo CD has no such cluster, so it is no fault. */
export async function lacksFolder(application: Field, { options }: LoadContext): Promise<boolean> {
  for (const source of sourcesOf(application)) {
    const path = source.get('path').text();
    if (path === undefined) continue;
    const root = await locateRepository(
      {
        url: source.get('repoURL').text() ?? '',
        revision: source.get('targetRevision').text(),
        paths: [path.split('/')[0] ?? path],
        declaredAt: source,
      },
      new LoadContext(options),
    );
    if (!(root instanceof Unseen) && !statOf(join(root, path))) return true;
  }
  return false;
}

/**
 * Sends an Application to its stand-in. One set can be rendered for several Argo CDs, whose
 * stand-ins must not meet, so the name of a rendered set's environment comes first.
 */
export function sentTo(application: Field, { title }: StandIn, around: Surroundings): Field {
  const destination = application.get('spec', 'destination');
  const { rendering, environment } = around.unit;
  const name = (rendering ?? environment) ? `${around.environment}/${title}` : title;
  const target = destination.get('name').text() || (destination.get('server').text() ?? '');
  const isStandIn = target.includes(UNKNOWN) || target.includes(title);
  const ownName = application.get('metadata', 'name').text()?.replaceAll(UNKNOWN, 'cluster');
  return withValues(application, {
    metadata: { name: ownName },
    spec: isStandIn ? { destination: { name, server: undefined } } : {},
  });
}

/** Marks a job's values as partly unknown. If it then fails, our marker may be the cause, and not the input. */
export function withUnknownValues(job: RenderJob, ifItFails: Unseen): RenderJob {
  return {
    ...job,
    async render(context) {
      const own = new LoadContext(context.options);
      const units = await job.render(own).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error;
        return undefined;
      });
      context.unseen.push(
        ...own.unseen,
        ...(units && own.problems.length === 0 ? [] : [ifItFails]),
      );
      return (units ?? []).map((unit) => ({
        ...unit,
        unknownValues: [...(unit.unknownValues ?? []), "the cluster's Secret"],
      }));
    },
  };
}
