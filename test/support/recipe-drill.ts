// Drills the lines that docs/stopping.md gives for a server.
import { readFileSync } from 'node:fs';
import { marked } from 'marked';
import { main } from '../../src/cli/main.ts';

const MANIFEST = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      terminationGracePeriodSeconds: 60
      containers:
        - name: web
          image: web
          ports: [{containerPort: 8080}]
          readinessProbe: {httpGet: {path: /, port: 8080}, periodSeconds: 1, timeoutSeconds: 30}
`;

/** Returns the blocks of code under a heading of the page. */
export function recipesOf(heading: string): string[] {
  const tokens = marked.lexer(readFileSync('docs/stopping.md', 'utf8'));
  const start = tokens.findIndex(({ type, text }) => type === 'heading' && text === heading);
  if (start === -1) throw new Error(`docs/stopping.md has no heading "${heading}".`);
  const rest = tokens.slice(start + 1);
  const end = rest.findIndex(({ type }) => type === 'heading');
  const section = end === -1 ? rest : rest.slice(0, end);
  return section
    .filter(({ type }) => type === 'code')
    .map(
      ({ text }) => `${text}
`,
    );
}

export function recipeOf(heading: string): string {
  return recipesOf(heading)[0];
}

/** Returns the exit code and the JSON result of `drill deploy` for a command that runs in a folder. */
export async function drillIn(
  cwd: string,
  argv: readonly string[],
  env: Record<string, string | undefined>,
) {
  let output = '';
  const stream = { write: (text) => (output += text) };
  const args = ['drill', 'deploy', '-m', '-', '--format', 'json'];
  const code = await main([...args, '--', ...argv], {
    cwd,
    env,
    stdout: stream,
    stderr: stream,
    readStdin: async () => Buffer.from(MANIFEST),
  });
  return { code, output };
}
