import { join } from 'node:path';
import ignore from 'ignore';
import { compareText } from '../../base/collections.ts';
import { isInside, portableRelative, statOf, upFrom } from '../../base/paths.ts';
import { entriesOrNone } from '../best-effort.ts';
import type { LoadContext } from '../context.ts';
import { KUSTOMIZATION_FILES } from '../kustomize/file-names.ts';
import type { ArtifactPath } from './artifact.ts';

/** Of what source-controller leaves out of an artifact by default, these can be or hold YAML. */
const IGNORED_BY_DEFAULT = [
  '.github/',
  '.circleci/',
  '.travis.yml',
  '.gitlab-ci.yml',
  'appveyor.yml',
  '.drone.yml',
  'cloudbuild.yaml',
  'codeship-services.yml',
  'codeship-steps.yml',
  '.goreleaser.yml',
  '.sops.yaml',
  '.flux.yaml',
].join('\n');

interface IgnoreRule {
  readonly isNegated: boolean;
  matches(path: string): boolean;
}

export function kustomizationFileIn(folder: string): string | undefined {
  return KUSTOMIZATION_FILES.map((name) => join(folder, name)).find((path) =>
    statOf(path)?.isFile(),
  );
}

/**
 * Lists what Flux puts into the kustomization that it generates: each YAML file, however deep, and
 * each folder with a kustomization of its own, which it does not enter.
 * @throws InputError
 */
export function scanManifests(
  { path: start, top, ignore: ofSource }: ArtifactPath,
  context: LoadContext,
): { files: string[]; overlays: string[] } {
  const ownRules = (folder: string) => {
    const path = join(folder, '.sourceignore');
    return statOf(path) ? rulesOf(context.readConfined(path, top).text, folder) : [];
  };
  const lastRules = rulesOf(ofSource ?? '', top);
  const files: string[] = [];
  const overlays: string[] = [];
  const visit = (folder: string, above: readonly IgnoreRule[]) => {
    const rules = [...above, ...ownRules(folder)];
    const all = [...rules, ...lastRules];
    // Unlike git, Flux lets a later rule bring back a file whose folder an earlier one left out.
    const isKept = (path: string) => all.findLast((rule) => rule.matches(path))?.isNegated ?? true;
    for (const entry of entriesOrNone(folder).toSorted((a, b) => compareText(a.name, b.name))) {
      const path = join(folder, entry.name);
      if (entry.name === '.git' || context.options.isExcluded(path)) continue;
      if (entry.isDirectory()) {
        const kustomization = kustomizationFileIn(path);
        if (kustomization !== undefined && isKept(kustomization)) overlays.push(path);
        else visit(path, rules);
      } else if (/\.ya?ml$/.test(entry.name) && isKept(path)) files.push(path);
    }
  };
  const ancestors = [...upFrom(start)].slice(1).filter((folder) => isInside(top, folder));
  visit(start, [
    ...(ofSource === undefined ? rulesOf(IGNORED_BY_DEFAULT, top) : []),
    ...ancestors.toReversed().flatMap(ownRules),
  ]);
  return { files, overlays };
}

function rulesOf(text: string, folder: string): IgnoreRule[] {
  return text
    .split(/\r?\n/)
    .filter((line) => line.trim() !== '' && !line.startsWith('#'))
    .map((line) => {
      const pattern = ignore({ ignorecase: false, allowRelativePaths: true }).add(
        line.replace(/^!/, ''),
      );
      return {
        isNegated: line.startsWith('!'),
        matches: (path) => pattern.ignores(portableRelative(folder, path)),
      };
    });
}
