import { nameFrom, statOf } from '../../base/paths.ts';
import { Unseen } from '../../base/unseen.ts';
import { unseenObject } from '../../kube/objects/object.ts';
import { ignoringBadInput } from '../best-effort.ts';
import { deployedFilesJob } from '../files/deployed.ts';
import type { Leads } from '../source.ts';
import type { Checkout } from './checkout.ts';
import type { DeclaredSource } from './declared-source.ts';
import { pathsIn, patternMatcher } from './globs.ts';

const MANIFEST_FILE = /\.(ya?ml|json|jsonnet)$/;
const SKIP_MARKER = '+argocd:skip-file-rendering';
const JSONNET = new Unseen(
  'release-not-followed',
  'Argo CD Applications with Jsonnet; pipe `argocd app manifests NAME` to `seatrial check -`',
);

/** Returns the job for a source of plain files. Its Jsonnet files are not seen. */
export function directoryLeads(
  { application, source, deployment, context }: DeclaredSource,
  { folder }: Checkout,
): Leads {
  const options = source.get('directory');
  const [isIncluded, isExcluded] = ['include', 'exclude'].map((key) => {
    const pattern = options.get(key).text();
    return pattern ? patternMatcher(pattern) : undefined;
  });
  const isSelected = (name: string) =>
    (options.get('disableExtensionFilter').value === true || MANIFEST_FILE.test(name)) &&
    !isExcluded?.(name) &&
    (isIncluded?.(name) ?? true);
  // A file that cannot be read is kept, so that the job reports it.
  const isSkipped = (path: string) =>
    ignoringBadInput(() => context.readConfined(path, folder))?.text.includes(SKIP_MARKER);
  const paths = pathsIn(folder, options.get('recurse').value === true)
    .filter((path) => isSelected(nameFrom(folder, path)) && !context.options.isExcluded(path))
    .filter((path) => statOf(path)?.isFile() && !isSkipped(path));
  const plain = paths.filter((path) => !path.endsWith('.jsonnet'));
  if (plain.length === paths.length) return [deployedFilesJob(folder, plain, deployment)];
  const unseen = unseenObject(application, JSONNET);
  return plain.length === 0 ? [unseen] : [deployedFilesJob(folder, plain, deployment), unseen];
}
