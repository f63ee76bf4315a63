import { isDeepStrictEqual } from 'node:util';
import type { Field } from '../base/field.ts';
import { templateOf } from '../kube/kinds/registry.ts';
import { identityOf, type KubeObject } from '../kube/objects/object.ts';
import { caBundlesOf } from '../kube/objects/webhook.ts';
import { entriesOf, isSettings } from '../kube/pods/settings.ts';

/** What is known of a release beyond the objects of one render. */
export interface ChartRelease {
  /** It is undefined if the name was only assumed. */
  readonly name?: string | undefined;
  /** Whether the chart lies outside the repository, so that only its release can be changed. */
  readonly isChartElsewhere?: boolean;
  /** Whether its deployer waits for the pods before it runs post hooks. It is undefined if none is known. */
  readonly waits?: boolean | undefined;
  /** What the next deploy changes although the values stay, by the identity of each object. */
  readonly regenerated: ReadonlyMap<string | undefined, Regenerated>;
  readonly templates: Templates;
}

/** It holds no values, so that none can get into a report. */
export interface Regenerated {
  /** Each key or variable that gets a new value. For a file, it has the names of the settings that do. */
  readonly keys: ReadonlyMap<string, readonly string[]>;
  readonly hasNewPods: boolean;
  readonly hasNewAuthority: boolean;
  /** Whether the next render lacks the object. */
  readonly isGone: boolean;
}

/** What the templates say about the fields that they printed. */
export interface Templates {
  /** Whether the user can edit the template, which is not so for a dependency or a chart from elsewhere. */
  isOwn(object: KubeObject): boolean;
  /** Whether a change of values can change a field. */
  isFedByValues(field: Field): boolean;
  /** Whether a field changes at every deploy, as a revision or the time does. */
  changesEachDeploy(field: Field): boolean;
  /** Whether a checksum is known to be taken of other templates than that of `settings`. */
  leavesOut(checksum: Field, settings: KubeObject): boolean;
  /** Returns the expression with which the template of `reader` can hash that of `settings`. */
  checksumOf(settings: KubeObject, reader: KubeObject): string | undefined;
}

/** A salted hash and a time differ in each render, and lock nobody out. */
const HARMLESS = /\$2[abxy]\$\d\d\$[\w./]{53}|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:[\d.:Z+-]+/g;
const SETTING_NAME = /[a-z][\w.-]*(?=["']?\s*[:=]\s*\S)/gi;

/** Compares two renders of one release. */
export function regeneratedBetween(
  first: readonly KubeObject[],
  next: readonly KubeObject[],
): Map<string | undefined, Regenerated> {
  const later = new Map(next.map((object) => [identityOf(object), object]));
  const regenerated = new Map<string | undefined, Regenerated>();
  for (const object of first) {
    const id = identityOf(object);
    const again = later.get(id);
    if (id === undefined || isDeepStrictEqual(object.field.value, again?.field.value)) continue;
    const differs = (read: (each: KubeObject) => unknown) =>
      again !== undefined && !isDeepStrictEqual(read(object), read(again));
    regenerated.set(id, {
      keys: again ? changedKeys(textsOf(object), textsOf(again)) : new Map(),
      hasNewPods: differs((each) => templateOf(each)?.value),
      hasNewAuthority: differs((each) => caBundlesOf(each).map(({ field }) => field.value)),
      isGone: !again,
    });
  }
  return regenerated;
}

/** Returns the entries of a ConfigMap or Secret, or the literal variables of a workload. */
function textsOf(object: KubeObject): Map<string, string> {
  if (isSettings(object)) return new Map(entriesOf(object).map(({ key, text }) => [key, text]));
  const containers = templateOf(object)?.get('spec', 'containers').items() ?? [];
  return new Map(
    containers
      .flatMap((container) => container.get('env').items())
      .map((each) => [each.get('name').text() ?? '', each.get('value').text() ?? '']),
  );
}

function changedKeys(
  before: ReadonlyMap<string, string>,
  after: ReadonlyMap<string, string>,
): Map<string, string[]> {
  const linesOf = (text: string) => text.replaceAll(HARMLESS, '').split('\n');
  const changed = new Map<string, string[]>();
  for (const [key, text] of before) {
    const kept = new Set(linesOf(after.get(key) ?? text));
    const lines = linesOf(text).filter((line) => !kept.has(line));
    if (lines.length === 0) continue;
    const isFile = /[\n{]/.test(text) && !text.startsWith('-----');
    changed.set(
      key,
      isFile ? lines.flatMap((line) => line.slice(0, 200).match(SETTING_NAME) ?? []) : [],
    );
  }
  return changed;
}
