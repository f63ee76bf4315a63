import type { DeclaredSource } from './declared-source.ts';

const COMMIT = /^[\da-f]{40}$/;
/** Stands for the commit that a branch will be at. It is fixed, so that two renders can be compared. */
const SOME_COMMIT = 'abcdef0123'.repeat(4);
/** Matches what Go's `os.Expand` takes for a variable. */
const VARIABLE = /\$(?:\{([^}]*)\}|([*#$@!?\d-]|\w+))/g;

/** Fills in `$ARGOCD_APP_NAME` and the like. As in Argo CD, `$$` gives `$`, and any other variable is empty. */
export function withBuildVariables(
  text: string,
  { application, source, deployment }: DeclaredSource,
): string {
  if (!text.includes('$')) return text;
  const target = source.get('targetRevision').scalarAsText() ?? '';
  const commit = COMMIT.test(target) ? target : SOME_COMMIT;
  const variables = new Map([
    ['$', '$'],
    ['ARGOCD_APP_NAME', application.name],
    ['ARGOCD_APP_NAMESPACE', deployment.namespace],
    ['ARGOCD_APP_PROJECT_NAME', application.field.get('spec', 'project').text()],
    ['ARGOCD_APP_REVISION', commit],
    ['ARGOCD_APP_REVISION_SHORT', commit.slice(0, 7)],
    ['ARGOCD_APP_REVISION_SHORT_8', commit.slice(0, 8)],
    ['ARGOCD_APP_SOURCE_REPO_URL', source.get('repoURL').text()],
    ['ARGOCD_APP_SOURCE_PATH', source.get('path').text()],
    ['ARGOCD_APP_SOURCE_TARGET_REVISION', target],
  ]);
  return text.replaceAll(
    VARIABLE,
    (_, braced?: string, bare?: string) => variables.get(braced ?? bare ?? '') ?? '',
  );
}
