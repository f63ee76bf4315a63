import { errorSummaryOf } from '../../base/program.ts';
import { GO_WORDING, keepKnownWords, wordsIn } from '../../base/redaction/known-words.ts';

/** The words of kustomize's own errors, besides those that Go's libraries share. */
const WORDING = wordsIn(`${GO_WORDING} absolute accumulateDirectory accumulating accumulation add
  already alpha annotations apiVersion apply base bases behavior below build builtin builtinpluginloader
  candidate Component components conflict conflicts config ConfigMap configMapGenerator
  ConfigMapGenerator configuring containers contains convert cycle delete detected disabled doc enable
  env envs evalsymlink lstat stringData exec exists external fieldPath fieldPaths files generate generator generators git
  helm helmCharts HelmChartInflationGenerator id Id identify illegal illegally images index io items k8s kind
  kustomization Kustomization kustomize KV labels literal literals loader lookup MalformedYAMLError
  matches merge merging metadata multiple namespace noGrp noNs operation options pairs patch patches
  PatchJson6902Transformer patchesJson6902 patchesStrategicMerge PatchStrategicMergeTransformer
  PatchTransformer plugin plugins qualifies registered remove repeats replace replacement replacements
  replicas ReplicaCountTransformer resid resolve resource Resource resources root Secret
  secretGenerator SecretGenerator security selected selector SM source sources spec strategic target
  targets template test testing transformer transformers trouble unique v1alpha1 v1beta1 visited yml`);

/** Where kustomize names a file, a field or an object, which are not values. */
const NAMES = [
  /(?<=\b(?:[Ff]ile|folder|directory|root|below|path|field):? ['"]?)[\w./~-]+(?=['":]|$)/g,
  /(?<=^|[\s'"])[\w./-]+\.(?:ya?ml|json|env|properties)\b/g,
  /\b\w+\.(?:v\d\w*|\[noVer\])\.[\w.[\]-]+\/[\w.[\]-]+/g,
];

/** Returns the path that kustomize did not find, if that is why it failed. */
export function missingPathIn(reason: string): string | undefined {
  return /evalsymlink failure on '(.+?)' : lstat .+?: no such file/.exec(reason)?.[1];
}

/**
 * kustomize tries each resource as a file and then as a folder, and reports both attempts at every
 * level of inclusion. Only one of them, at the innermost level, is about what is wrong.
 */
export function rootCauseIn(reason: string): string {
  const levels = reason
    .replace(/accumulateDirectory: "(.*)"/s, '$1')
    .split(/recursed (?:accumulation|merging) (?:of|from) path '(.+?)': /);
  const [innermost = '', folder] = levels.toReversed();
  const [, asFile, asFolder] =
    /accumulation err='(.*?)': (must build at .*)/s.exec(innermost) ?? [];
  const attempt = asFolder?.includes('file is not directory')
    ? asFile
    : innermost.split("must resolve to a file': ").at(-1);
  const cause = errorSummaryOf(
    keepKnownWords(
      (attempt ?? innermost)
        .replace(/trouble configuring builtin (\w+) with config: `.*`/s, '$1')
        .replaceAll(/(accumulating|merging) (resources|components)( from '.+?')?: /g, '')
        .replace(/couldn't make target for path '.+?': /, '')
        .replace(/: no matches for Id .*/s, '')
        // These quote whole patches and lists of literals, of which no word should be looked at.
        .replace(/(?<=patch) from \[patch: .*|(?<=literal sources) \[.*\](?=: )/s, '')
        .trim(),
      (word) => WORDING.has(word.toLowerCase()),
      NAMES,
    ),
  );
  return folder === undefined ? cause : `in ${folder}, ${cause}`;
}
