import { join } from 'node:path';
import { type Field, isMapping } from '../../base/field.ts';
import { statOf } from '../../base/paths.ts';
import { InputError } from '../../base/problem.ts';
import { locationOf } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import { unseenObject } from '../../kube/objects/object.ts';
import { CHART_FILE } from '../helm/chart.ts';
import { chartKey } from '../job-keys.ts';
import { KUSTOMIZATION_FILES } from '../kustomize/file-names.ts';
import type { Leads, RenderJob } from '../source.ts';
import { type Checkout, checkoutOf } from './checkout.ts';
import type { DeclaredSource } from './declared-source.ts';
import { directoryLeads } from './directory.ts';
import { helmJob } from './helm.ts';
import { kustomizeJob } from './kustomize.ts';
import { overrideFilesIn, withOverrides } from './overrides.ts';

const SOURCE_TYPES = ['helm', 'kustomize', 'directory', 'plugin'] as const;
type SourceType = (typeof SOURCE_TYPES)[number];

const PLUGIN = new Unseen(
  'release-not-followed',
  'Argo CD Applications that a plugin renders; pipe `argocd app manifests NAME` to `seatrial check -`',
);
const ABSENT = new Unseen(
  'release-not-followed',
  'Argo CD Applications whose path is not in this checkout',
);

/** @throws InputError */
export async function leadsOfSource(written: DeclaredSource): Promise<Leads> {
  const { application, context } = written;
  const path = written.source.get('path');
  const checkout = await checkoutOf(written.source, path.text() ?? '', context);
  if (checkout instanceof Unseen) {
    // Fetching the repository of a plugin's source would not help, so that is not suggested.
    return [
      hasContent(written.source.get('plugin')) ? unseenObject(application, PLUGIN) : checkout,
    ];
  }
  if (context.options.isExcluded(checkout.folder)) return [];
  if (!statOf(checkout.folder)?.isDirectory()) {
    if (!checkout.isCertain) return [unseenObject(application, ABSENT)];
    throw new InputError(
      `Argo CD cannot render Application ${application.name}: there is no folder ${context.nameOf(checkout.folder)}.`,
      locationOf(path.locate()),
    );
  }
  const overrides = overrideFilesIn(checkout.folder, application.name);
  const source = withOverrides(written.source, overrides, context);
  const leads = await leadsByType({ ...written, source }, checkout);
  return leads.map((lead) =>
    lead instanceof Unseen
      ? lead
      : {
          ...lead,
          declarations: lead.declarations?.map((each) => ({
            ...each,
            reads: (file) => overrides.includes(file) || each.reads(file),
          })),
          uses: (file, jobContext) => overrides.includes(file) || lead.uses(file, jobContext),
        },
  );
}

async function leadsByType(declared: DeclaredSource, checkout: Checkout): Promise<Leads> {
  const type = explicitTypeOf(declared) ?? typeOfFolder(checkout.folder);
  if (type === 'helm') return [await helmJob(declared, checkout)];
  if (type === 'kustomize') return [kustomizeJob(declared, checkout)];
  if (type === 'directory') return directoryLeads(declared, checkout);
  return [
    unseenObject(declared.application, PLUGIN),
    ...(await jobsWithoutPlugin(declared, checkout)),
  ];
}

/**
 * Many plugins only fill in secrets, so a chart or an overlay is still rendered, with unknown values.
 * One that does not render without its plugin is no problem.
 */
async function jobsWithoutPlugin(
  declared: DeclaredSource,
  checkout: Checkout,
): Promise<RenderJob[]> {
  const type = typeOfFolder(checkout.folder);
  if (type === 'directory') return [];
  const deployment = { ...declared.deployment, unknownValues: ['what its plugin does'] };
  const job = await (type === 'helm' ? helmJob : kustomizeJob)(
    { ...declared, deployment },
    checkout,
  );
  const withoutUnits = (error: unknown) => {
    if (error instanceof InputError) return [];
    throw error;
  };
  return [
    {
      ...job,
      supersedes: [...(job.supersedes ?? []), chartKey(checkout.folder)],
      render: (context) => job.render(context).catch(withoutUnits),
    },
  ];
}

function explicitTypeOf({ source, application }: DeclaredSource): SourceType | undefined {
  const [first, second] = SOURCE_TYPES.filter((type) => hasContent(source.get(type)));
  if (!second) return first;
  throw new InputError(
    `Argo CD cannot render Application ${application.name}: its source sets both ${first} and ${second}. Keep one.`,
    locationOf(source.get(second).locate()),
  );
}

/** Argo CD drops a block such as `directory: {recurse: false}` before it decides on the type. */
function hasContent(options: Field): boolean {
  return [...options.descendants()].some(
    ({ value }) => Boolean(value) && !isMapping(value) && !Array.isArray(value),
  );
}

/** In Argo CD's discovery, a kustomization wins over a chart in the same folder. */
function typeOfFolder(folder: string): SourceType {
  const has = (name: string) => statOf(join(folder, name))?.isFile();
  if (KUSTOMIZATION_FILES.some(has)) return 'kustomize';
  return has(CHART_FILE) ? 'helm' : 'directory';
}
