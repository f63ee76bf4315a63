import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism, devNull } from 'node:os';
import { join } from 'node:path';

const URL = 'https://git.example.com/ops/deploy.git';

const application = (name) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: ${name}, namespace: argocd }
spec:
  project: default
  destination: { name: production, namespace: ${name} }
  source:
    repoURL: ${URL}
    path: chart
    helm:
      valueFiles: [../values/${name}.yaml]
`;

/**
 * Commits Applications that share one file and one chart, and then changes the first of them.
 * @returns The command that makes their `helm template` calls alone, with the settings that seatrial gives helm.
 */
export function writeApplications(repository, count) {
  const names = Array.from({ length: count }, (_, index) => `app-${index}`);
  const text = names.map(application).join('---\n');
  mkdirSync(join(repository, 'values'), { recursive: true });
  execFileSync('helm', ['create', join(repository, 'chart')]);
  for (const name of names)
    writeFileSync(join(repository, 'values', `${name}.yaml`), 'replicaCount: 2\n');
  writeFileSync(join(repository, 'applications.yaml'), text);

  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', ...args], {
      cwd: repository,
    });
  git('init', '--quiet');
  git('remote', 'add', 'origin', URL);
  git('add', '.');
  git('commit', '--quiet', '--message=Deploy');
  const changed = text.replace('    helm:\n', '$&      valuesObject: { image: { tag: new } }\n');
  writeFileSync(join(repository, 'applications.yaml'), changed);

  const helm = 'helm template {} "$0/chart" --namespace {} --values "$0/values/{}.yaml"';
  const script = `printf '%s\\n' "$@" | xargs -P ${availableParallelism()} -I {} ${helm}`;
  const environment = [`GOGC=${process.env.GOGC ?? 400}`, `KUBECONFIG=${devNull}`];
  return ['env', ...environment, 'sh', '-c', script, repository, ...names];
}
