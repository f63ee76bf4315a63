import { errorSummaryOf } from '../../base/program.ts';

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
    (attempt ?? innermost)
      .replace(/trouble configuring builtin (\w+) with config: `.*`/s, '$1')
      .replaceAll(/(accumulating|merging) (resources|components)( from '.+?')?: /g, '')
      .replace(/couldn't make target for path '.+?': /, '')
      .replace(/: no matches for Id .*/s, ''),
  );
  return folder === undefined ? cause : `in ${folder}, ${cause}`;
}
