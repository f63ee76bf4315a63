import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { RULES } from '../src/rules/catalogue.ts';
import { PAIRED_EXAMPLES } from './support/examples.ts';
import { filesOf } from './support/images.ts';
import { manifests, objectsOf } from './support/manifests.ts';
import { changesTo, mutated } from './support/mutations.ts';
import { checked, project, seatrial, write } from './support/project.ts';

const numRuns = Number(process.env.MUTATIONS ?? 3);
const GARBLED = /seatrial failed|undefined|NaN|\[object /;
/** In the same file as the damage, and in a namespace that none of it can reach. */
const BYSTANDER = manifests(`
  { kind: Deployment, metadata: { name: bystander, namespace: apart }, spec: { replicas: 2 } }
  ---
  { kind: PodDisruptionBudget, metadata: { name: bystander, namespace: apart }, spec: { minAvailable: 2 } }`);
const OTHER_COMMANDS = [
  ['check', '--advice', '--no-confirm-fixes'],
  ['fix', '--diff', '--unsafe'],
  ['simulate', 'upgrade'],
  ['simulate', 'restart'],
];

function exampleIn(name: string) {
  const folder = join('examples', name, 'broken');
  const files = readdirSync(folder).map((file) => [file, readFileSync(join(folder, file), 'utf8')]);
  const objects = files
    .filter(([file]) => file.endsWith('.yaml'))
    .flatMap(([, text]) => parseAllDocuments(text).map((document) => document.toJS()));
  return {
    name,
    objects,
    files: Object.fromEntries(files.filter(([file]) => !file.endsWith('.yaml'))),
  };
}

function exampleOf({ id, example }: (typeof RULES)[number]) {
  const { '': yaml, ...files } = filesOf(
    example.replaceAll(/^\+.*\n?/gm, '').replaceAll(/^[- ] /gm, ''),
  );
  try {
    return { name: id, objects: objectsOf(yaml.replaceAll('{{ .Release.Name }}', 'first')), files };
  } catch {
    // Some show only a Dockerfile, or a few lines of an object.
    return { name: id, objects: [], files };
  }
}

const EXAMPLES = [...PAIRED_EXAMPLES.map(exampleIn), ...RULES.map(exampleOf)].filter(
  ({ objects }) => objects.length > 0,
);

describe('a null or a wrong type makes no command fail, and hides no other finding', () => {
  it.each(EXAMPLES)(
    'in $name',
    { timeout: 30_000 + numRuns * 1000 },
    async ({ name, objects, files }) => {
      const root = project(files);
      const property = fc.asyncProperty(
        changesTo(objects, 4),
        fc.constantFrom(...OTHER_COMMANDS),
        async (changes, command) => {
          const documents = mutated(objects, changes).map((each) =>
            stringify(each, { version: '1.1', directives: false, aliasDuplicateObjects: false }),
          );
          write(root, { 'all.yaml': [...documents, BYSTANDER].join('---\n') });
          const { findings } = await checked(root, ['--advice']);
          const blocking = findings.filter(({ rule }) => rule === 'budget-allows-nothing');
          expect(JSON.stringify(blocking)).toContain('bystander');
          const { stdout, stderr } = await seatrial(root, command);
          expect(stdout + stderr).not.toMatch(GARBLED);
        },
      );
      // Each example has its own cases, and so its own choice of commands.
      await fc.assert(property, {
        numRuns,
        seed:
          (fc.readConfigureGlobal().seed ?? 1) * 1000 +
          EXAMPLES.findIndex((each) => each.name === name),
      });
    },
  );
});
