import { describe, expect, it } from 'vitest';
import { findingsOf } from '../../src/check/findings.ts';
import { judge } from '../../src/check/judge.ts';
import { fleetOf } from '../../src/inventory/fleet.ts';
import { dockerfileObject, inspectImages, inspectLoneImage } from '../../src/inventory/images.ts';
import { Inventory } from '../../src/inventory/inventory.ts';
import { identityOf } from '../../src/kube/object.ts';
import { NEWEST_KNOWN_VERSION } from '../../src/kube/version.ts';
import { objectsIn } from '../../src/load/objects.ts';
import { readPoolSettings } from '../../src/load/pool-settings.ts';
import { RULES } from '../../src/rules/catalogue.ts';
import type { Rule, Severity } from '../../src/rules/rule.ts';
import { SourceFile } from '../../src/source/source-file.ts';
import { parseSingleDocument, splitDocuments } from '../../src/source/split-documents.ts';
import { filesOf, imageOf } from './images.ts';
import { manifests } from './manifests.ts';

interface Input {
  /**
   * Fragments, as `objectsOf` takes them; `{{ .Release.Name }}` makes them a chart. Files may follow, as
   * `filesOf` takes them. A Dockerfile among them builds the image of the containers named web.
   */
  yaml: string;
  /** The earlier version, as with `--against`. */
  against?: string;
  kubeVersion?: number;
  targetVersion?: number;
}

interface Firing extends Input {
  /** Of each finding expected, in order. */
  severity: Severity | Severity[];
  /** Text that the first finding has in its message, labels, detail or help. */
  says?: string | string[];
  /** Text on the line that the first finding points at. */
  at?: string;
  /** The workloads whose verdict the first finding affects, as KIND/NAME. */
  affects?: string[];
}

interface Cases {
  fires: Record<string, Firing>;
  passes: Record<string, Input | string>;
  /** Turns one side of the rule's example into an input. `instead` is always the + side. */
  example?: (side: string, instead: string) => Input;
}

const RELEASE = '{{ .Release.Name }}';

function read(fragments: string, release = 'first') {
  const file = new SourceFile('case.yaml', manifests(fragments.replaceAll(RELEASE, release)));
  return splitDocuments(file).flatMap((document) =>
    objectsIn(document.parse(), 'default', (error) => expect.unreachable(error.message)),
  );
}

function poolsOf(settings = '') {
  return parseSingleDocument(new SourceFile('seatrial.yaml', settings))
    .get('pools')
    .items()
    .map((pool) => readPoolSettings(pool, pool.get('role').text() as any));
}

/** Runs the whole catalogue, so that a finding which another rule explains is not counted. */
async function run(rule: Rule, { against, kubeVersion, targetVersion, ...input }: Input) {
  const { '': yaml = '', ...files } = filesOf(input.yaml);
  const objects = read(yaml);
  const earlier = against === undefined ? [] : read(against);
  const previous = new Map(
    objects.flatMap((object) =>
      earlier
        .filter((each) => identityOf(each) === identityOf(object))
        .map((each) => [object, each] as const),
    ),
  );
  const secondRelease = yaml.includes(RELEASE) ? read(yaml, 'second') : undefined;
  const inUse = kubeVersion ?? targetVersion ?? NEWEST_KNOWN_VERSION;
  const inventory = new Inventory(
    { name: 'case', type: 'files', objects, previous, secondRelease },
    fleetOf(objects, poolsOf(files['seatrial.yaml']), false),
  );
  const image = 'Dockerfile' in files ? imageOf(files) : undefined;
  const context = {
    inventory,
    images: await (image && objects.length === 0
      ? inspectLoneImage(dockerfileObject('Dockerfile'), image)
      : inspectImages(inventory, ({ name }) => (name === 'web' ? image : undefined))),
    kubeVersion: inUse,
    targetVersion: targetVersion ?? inUse,
  };
  return judge(RULES, context, { byRule: {}, wantsAdvice: true })
    .filter((judgement) => judgement.rule === rule)
    .map((judgement) => ({
      ...findingsOf([judgement], 'case')[0],
      workloads: judgement.workloads,
    }));
}

function sideOf(example: string, sign: '-' | '+') {
  return example
    .split('\n')
    .filter((line) => line.startsWith(' ') || line.startsWith(sign))
    .map((line) => line.slice(2))
    .join('\n');
}

export function testRule(rule: Rule, { fires, passes, example = (yaml) => ({ yaml }) }: Cases) {
  describe(rule.id, () => {
    it.each(Object.entries(fires))('fires: %s', async (_name, firing) => {
      const findings = await run(rule, firing);
      expect(findings.map(({ severity }) => severity)).toEqual([firing.severity].flat());
      const [{ message, label, related, detail = '', help, excerpt, workloads }] = findings;
      const story = [message, label, ...related.map((each) => each.message), detail, help].join(
        '\n',
      );
      expect(story).not.toMatch(/undefined|NaN|\[object/);
      for (const text of [firing.says ?? []].flat()) expect(story).toContain(text);
      expect(excerpt?.text).toContain(firing.at ?? '');
      if (firing.affects) {
        expect(workloads.map(({ object }) => `${object.kind}/${object.name}`)).toEqual(
          firing.affects,
        );
      }
    });

    it.each(Object.entries(passes))('passes: %s', async (_name, input) => {
      const findings = await run(rule, typeof input === 'string' ? { yaml: input } : input);
      expect(findings.map(({ message }) => message)).toEqual([]);
    });

    it('fires on its example, and not on what it says to write instead', async () => {
      const instead = sideOf(rule.example, '+');
      expect(await run(rule, example(sideOf(rule.example, '-'), instead))).not.toEqual([]);
      expect(await run(rule, example(instead, instead))).toEqual([]);
    });

    it('is tested at each of its levels, and as often for silence as for firing', () => {
      const tested = new Set(Object.values(fires).flatMap(({ severity }) => severity));
      expect(tested).toEqual(new Set(rule.severities));
      expect(Object.keys(passes).length).toBeGreaterThanOrEqual(Object.keys(fires).length);
    });
  });
}
