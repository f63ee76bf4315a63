import { sha256Of } from '../../base/digest.ts';
import type { Field } from '../../base/field.ts';
import { problemOf } from '../../base/problem.ts';
import { Unseen } from '../../base/unseen.ts';
import { type KubeObject, unseenObject } from '../../kube/objects/object.ts';
import type { LoadContext } from '../context.ts';
import type { Leads, Surroundings } from '../source.ts';
import { environmentOfDestination } from './destination.ts';
import { leadsOfSource } from './source-leads.ts';
import { syncRulesOf } from './sync-rules.ts';
import { syncJob } from './sync.ts';

const NO_SOURCE = new Unseen('release-not-followed', 'Argo CD Applications that name no source');

/** Returns the job that renders an Application's sources, and says why any of them is not seen. */
export async function leadsOfApplication(
  application: KubeObject,
  around: Surroundings,
  context: LoadContext,
): Promise<Leads> {
  const spec = application.field.get('spec');
  const sources = sourcesOf(spec);
  // Among several sources, one with neither a path nor a chart only lends its files to the others.
  const deploying = sources.filter(
    (source) => sources.length === 1 || source.get('path').text() || source.get('chart').text(),
  );
  if (deploying.length === 0) return [unseenObject(application, NO_SOURCE)];

  const environment = environmentOfDestination(spec.get('destination'), around);
  const namespace = spec.get('destination', 'namespace').text() || undefined;
  // The Application's own namespace is left out, since it changes when a parent deploys its file.
  const id = `argocd/${application.name}/${digestOf([namespace, sources.map(({ value }) => value)])}`;
  const leads: Leads[number][] = [];
  for (const source of deploying) {
    const number = sources.indexOf(source) + 1;
    const name = deploying.length === 1 ? application.name : `${application.name} source ${number}`;
    const deployment = { id: `${id}/${number}`, name, environment, namespace, declaredAt: source };
    try {
      leads.push(
        ...(await leadsOfSource({ application, source, sources, deployment, around, context })),
      );
    } catch (error) {
      context.problems.push(problemOf(error));
    }
  }
  const unseen = leads.filter((lead) => lead instanceof Unseen);
  const jobs = leads.flatMap((lead) => (lead instanceof Unseen ? [] : [lead]));
  if (jobs.length === 0) return unseen;
  return [syncJob(jobs, syncRulesOf(application, around)), ...unseen];
}

function sourcesOf(spec: Field): Field[] {
  const several = spec.get('sources').items();
  if (several.length > 0) return several;
  const only = [spec.get('sourceHydrator', 'drySource'), spec.get('source')];
  return only.filter((source) => source.get('repoURL').text()).slice(0, 1);
}

function digestOf(value: unknown): string {
  return sha256Of(value).toString('hex').slice(0, 12);
}
