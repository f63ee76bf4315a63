export const REPOSITORY = 'https://git.example/acme/shop.git';

/** These files make a project a checkout of `REPOSITORY`. */
export const REMOTE = { '.git/config': `[remote "origin"]\n  url = ${REPOSITORY}\n` };

/** An Argo CD Application, with each key on a line of its own. */
export function application(source: object, spec: object = {}, name = 'web') {
  const destination = { server: 'https://kubernetes.default.svc', namespace: 'shop' };
  return JSON.stringify(
    {
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'Application',
      metadata: { name },
      spec: { source: { repoURL: REPOSITORY, ...source }, destination, ...spec },
    },
    undefined,
    2,
  );
}
