import { problemOf } from '../../../base/problem.ts';
import { Unseen } from '../../../base/unseen.ts';
import {
  type KubeObject,
  readObject,
  titleOf,
  unseenObject,
} from '../../../kube/objects/object.ts';
import { LoadContext } from '../../context.ts';
import type { Leads, Surroundings } from '../../source.ts';
import { leadsOfApplication } from '../application.ts';
import { applicationsOf, type GeneratedApplication } from './applications.ts';
import { refusal } from './fields.ts';
import { NEEDS_CLUSTER } from './generators.ts';
import type { GeneratorScope } from './scope.ts';
import { hasKnownFiles, lacksFolder, sentTo, sourcesOf, withUnknownValues } from './stand-in.ts';
import { Templating } from './templating.ts';
import { holdsUnknown } from './unknown.ts';

const STAND_INS = new Unseen(
  'guessed',
  'ApplicationSets whose clusters are not known, which were rendered for each cluster that they name and for one stand-in',
);
const NOTHING = new Unseen('release-not-followed', 'ApplicationSets that generate no Application');

/**
 * Expands an ApplicationSet, and returns what each of its Applications leads to.
 * @throws InputError
 */
export async function leadsOfApplicationSet(
  set: KubeObject,
  around: Surroundings,
  context: LoadContext,
): Promise<Leads> {
  const spec = set.field.get('spec');
  // Without both of these, the object is a patch or a base that an overlay completes.
  if (!spec.get('generators').isSet || !spec.get('template').isSet)
    return [unseenObject(set, NOTHING)];
  const templating = new Templating(spec);
  const scope: GeneratorScope = { set, around, context, templating, gaps: [], work: { rows: 0 } };
  const applications = withoutNamesakes(await applicationsOf(scope), context);
  const leads = await Promise.all(
    applications.map((each) =>
      leadsOf(each, scope).catch((error: unknown) => {
        context.problems.push(problemOf(error));
        return [];
      }),
    ),
  );
  const all = [...leads.flat(), ...scope.gaps.map((gap) => gap.unseenAs(titleOf(set)))];
  if (all.length > 0 || context.problems.length > 0) return withoutRepeats(all);
  return [unseenObject(set, applications.length > 0 ? NEEDS_CLUSTER : NOTHING)];
}

/** Argo CD makes the first Application of each name, and reports the others. */
function withoutNamesakes(
  applications: readonly GeneratedApplication[],
  context: LoadContext,
): GeneratedApplication[] {
  const names = new Set<unknown>();
  const kept = applications.filter(({ field, standIn }) => {
    const name = field.valueAt('metadata', 'name');
    return standIn !== undefined || names.size < names.add(name).size;
  });
  const name = applications[0]?.field.get('metadata', 'name');
  if (name && kept.length < applications.length)
    context.problems.push(problemOf(refusal('several of its Applications get one name', name)));
  return kept;
}

async function leadsOf(
  { field, standIn }: GeneratedApplication,
  scope: GeneratorScope,
): Promise<Leads> {
  const { set, around, context } = scope;
  const follow = (application = field, within = context) =>
    leadsOfApplication(
      readObject(application, { apiVersion: set.apiVersion, kind: 'Application' }, set.namespace),
      around,
      within,
    );
  if (!standIn) return follow();

  const needsCluster = unseenObject(set, NEEDS_CLUSTER);
  if (!hasKnownFiles(field)) return [needsCluster];
  if (await lacksFolder(field, context)) return [];
  const application = sentTo(field, standIn, around);
  const note = unseenObject(set, STAND_INS);
  if (!sourcesOf(field).some(({ value }) => holdsUnknown(value)))
    return [...(await follow(application)), note];

  const own = new LoadContext(context.options);
  const leads = await follow(application, own).catch((error: unknown) => {
    own.problems.push(problemOf(error));
    return [];
  });
  if (own.problems.length > 0) return [needsCluster];
  context.unseen.push(...own.unseen);
  return [
    ...leads.map((lead) => (lead instanceof Unseen ? lead : withUnknownValues(lead, needsCluster))),
    note,
  ];
}

function withoutRepeats(leads: Leads): Leads {
  const keyOf = (lead: Leads[number]) =>
    lead instanceof Unseen ? JSON.stringify([lead.reason, lead.subject]) : lead;
  return [...new Map(leads.map((lead) => [keyOf(lead), lead])).values()];
}
