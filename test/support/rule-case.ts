import { expect } from 'vitest';
import { SourceFile } from '../../src/base/source-file.ts';
import { Unseen } from '../../src/base/unseen.ts';
import { runRules } from '../../src/check/run-rules.ts';
import { FixLoop } from '../../src/fix/fix-loop.ts';
import { IndexedAnalysis } from '../../src/fix/indexed-analysis.ts';
import {
  dockerfileObject,
  inspectContainers,
  inspectLoneImage,
} from '../../src/inventory/containers.ts';
import { Inventory } from '../../src/inventory/inventory.ts';
import { nodeSetOf } from '../../src/inventory/node-set.ts';
import { identityOf, unseenObject } from '../../src/kube/objects/object.ts';
import { NEWEST_KNOWN_VERSION } from '../../src/kube/versions/version.ts';
import { RULES } from '../../src/rules/catalogue.ts';
import type { Rule } from '../../src/rules/rule.ts';
import { objectsIn } from '../../src/sources/objects.ts';
import { readDescribedDatabase } from '../../src/workspace/settings/database-settings.ts';
import { readPoolSettings } from '../../src/workspace/settings/pool-settings.ts';
import { parseSingleDocument, splitDocuments } from '../../src/yaml/split-documents.ts';
import { isChartCase, releaseOfCase, withGenerated } from './chart-case.ts';
import { filesOf, imageOf } from './images.ts';
import { manifests } from './manifests.ts';

export interface Input {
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

export type Files = Record<string, string>;

export const MANIFEST = 'case.yaml';
export const LEVELS = { byRule: {}, wantsAdvice: true };
const RELEASE = '{{ .Release.Name }}';

const rendered = (fragments: string, release = 'first') =>
  manifests(withGenerated(fragments, release).replaceAll(RELEASE, release));

export function filesOfCase(input: Input): Files {
  const { '': yaml = '', ...files } = filesOf(input.yaml);
  return { ...files, [MANIFEST]: rendered(yaml) };
}

export function objectsInText(text: string) {
  return splitDocuments(new SourceFile(MANIFEST, text)).flatMap((document) =>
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
export async function judgeCase(input: Input, files = filesOfCase(input)) {
  const { yaml, against = '', kubeVersion, targetVersion } = input;
  const objects = objectsInText(files[MANIFEST]);
  const earlier = objectsInText(rendered(against));
  const previous = new Map(
    objects.flatMap((object) =>
      earlier
        .filter((each) => identityOf(each) === identityOf(object))
        .map((each) => [object, each] as const),
    ),
  );
  const secondRelease = yaml.includes(RELEASE)
    ? objectsInText(rendered(filesOf(yaml)[''], 'second'))
    : undefined;
  const next = files[MANIFEST].replaceAll(/(?<=generated-|CERTIFICATE-----)first/g, 'next');
  const release = isChartCase(yaml) ? releaseOfCase(objects, objectsInText(next)) : undefined;
  // What can be hidden from a chart is its values.
  const unknownValues = release && files[MANIFEST].includes('${HIDDEN}') ? ['a file'] : undefined;
  const inUse = kubeVersion ?? targetVersion ?? NEWEST_KNOWN_VERSION;
  // A case has no files around it, so what it deploys is never rendered.
  const notFollowed = objects
    .filter(({ kind }) => /^(HelmRelease|Application|ApplicationSet|HelmChart)$/.test(kind))
    .map((object) => unseenObject(object, new Unseen('release-not-followed', 'Releases')));
  const inventory = new Inventory(
    { name: 'case', objects, previous, secondRelease, notFollowed, release, unknownValues },
    nodeSetOf(objects, poolsOf(files['seatrial.yaml']), false),
    inUse,
  );
  const image = 'Dockerfile' in files ? imageOf(files) : undefined;
  const context = {
    inventory,
    images: await (image && objects.length === 0
      ? inspectLoneImage(dockerfileObject('Dockerfile'), image)
      : inspectContainers(inventory, ({ name }) => (name === 'web' ? image : undefined))),
    databases: parseSingleDocument(new SourceFile('seatrial.yaml', files['seatrial.yaml'] ?? ''))
      .get('databases')
      .items()
      .map(readDescribedDatabase),
    kubeVersion: inUse,
    targetVersion: targetVersion ?? inUse,
  };
  return { ...context, findings: runRules(RULES, context, LEVELS) };
}

/** As `fix --unsafe --rule` would. */
export async function fixCase(rule: Rule, input: Input, before = filesOfCase(input)) {
  const withDrafts = (drafts: ReadonlyMap<string, string>) => ({
    ...before,
    ...Object.fromEntries(drafts),
  });
  const analyse = async (drafts: ReadonlyMap<string, string>) => ({
    units: [await judgeCase(input, withDrafts(drafts))],
    problems: [],
  });
  const filesWith = () => ({ requireEditable: () => undefined, read: () => expect.unreachable() });
  const first = new IndexedAnalysis(await analyse(new Map()));
  const mended = new FixLoop({ analyse, filesWith, editors: [] }, first);
  await mended.fixAll((found) => found.rule === rule);
  return { before, after: withDrafts(mended.drafts), mended };
}
