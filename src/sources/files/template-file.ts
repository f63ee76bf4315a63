import { extname } from 'node:path';
import { statOf } from '../../base/paths.ts';
import { isPlaceholder } from '../../base/placeholder.ts';
import { Unseen } from '../../base/unseen.ts';
import type { KubeObject } from '../../kube/objects/object.ts';
import { rejectionsOf } from '../../kube/validation/validation.ts';
import { ignoringBadInput } from '../best-effort.ts';
import { LoadContext } from '../context.ts';
import { isDockerfile } from '../images/naming.ts';
import { declaresWorkload, embedsWorkload } from '../workload-text.ts';
import { readManifestFile, TEMPLATES } from './manifest-file.ts';

const OTHER_FILES = new Unseen(
  'left-out',
  'Workloads in files that are neither YAML nor JSON by name; name such a file to check it',
);

/** Prose and programs quote manifests without deploying them, and the rest is not worth opening. */
const NO_TEMPLATE =
  /\.(mdx?|markdown|rst|adoc|html?|ipynb|diff|patch|snap|golden|log|[cm]?[jt]sx?|go|py|rb|java|kt|cs|rs|php|[ch](pp)?|s?css|map|lock|sum|svg|png|jpe?g|gif|ico|woff2?|ttf|pdf|t?gz|zip|jar)(\.\w+)?$/i;
const TEMPLATE_EXTENSION = /\.(\w*te?m?pl(ate)?|j2|jinja2?)$/i;
const LARGEST_TEMPLATE = 2 ** 20;

/** Any extension may be a template's, so its text decides. */
export function mayBeTemplate(path: string): boolean {
  return !NO_TEMPLATE.test(path) && !isDockerfile(path);
}

/**
 * Reads a file that is no manifest by name. A template whose every document is a valid object, apart from
 * placeholders, is checked. Any other file with a workload is named. Neither gives a problem, since
 * kubectl never gets the text as it stands.
 */
export function readTemplateFile(
  path: string,
  mayBePatch: boolean,
  context: LoadContext,
): KubeObject[] {
  const stats = statOf(path);
  if (!stats?.isFile() || stats.size > LARGEST_TEMPLATE) return [];
  const file = ignoringBadInput(() => context.read(path));
  if (!file?.text.includes('apiVersion') || file.text.includes('\0')) return [];

  const isTemplate = TEMPLATE_EXTENSION.test(path) || isPlaceholder(file.text);
  // Beside web.yaml, web.yaml.tmpl is its source and web.yaml.bak its past, and neither is a second app.
  const stem = path.slice(0, path.length - extname(path).length);
  const hasTwin = /\.(ya?ml|json)$/i.test(stem) && statOf(stem) !== undefined;
  if (isTemplate && !hasTwin) {
    const trial = new LoadContext(context.options);
    const objects = readManifestFile(file, { isNamed: true, mayBePatch }, trial);
    // A value that the API server would reject is a placeholder in a syntax that we do not know.
    const isWhole =
      trial.problems.length + trial.unseen.length === 0 &&
      objects.every((object) => rejectionsOf(object).length === 0);
    if (isWhole && objects.length > 0) return objects;
  }
  if (declaresWorkload(file.text) || embedsWorkload(file.text)) {
    const why = isTemplate ? TEMPLATES : OTHER_FILES;
    context.unseen.push(why.about(file.name, { file: file.name }));
  }
  return [];
}
