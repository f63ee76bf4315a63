import type { Field, Key } from '../../base/field.ts';
import type { SyncRules } from '../../inventory/unit.ts';
import { annotationOf, type KubeObject } from '../../kube/objects/object.ts';
import { ignoringBadInput } from '../best-effort.ts';
import { stepsOfPointer } from '../json-pointer.ts';
import type { Surroundings } from '../source.ts';
import { documentsIn } from './embedded-yaml.ts';
import { patternMatcher } from './globs.ts';
import { settingsFor } from './settings.ts';

const SETTING_PREFIX = 'resource.customizations.ignoreDifferences.';
/** A HorizontalPodAutoscaler writes `replicas` under this manager's name. */
const SCALING_MANAGER = 'kube-controller-manager';
/** In a path, this stands for every item of a list. */
const ANY = '';
const JQ_FILTER = /\bselect\(.*\)/s;
const JQ_STEP = /\[\s*"([^"]*)"\s*\]|\[(\d*)\]|\."([^"]*)"|\.(\w+)/g;

/** One entry of `ignoreDifferences`. */
interface Ignored {
  selects(object: KubeObject): boolean;
  readonly paths: readonly (readonly string[])[];
}

export function syncRulesOf(application: KubeObject, around: Surroundings): SyncRules {
  const spec = application.field.get('spec');
  const options = spec.get('syncPolicy', 'syncOptions').texts();
  const own = spec.get('ignoreDifferences').items().map(ignoredByEntry);
  // Without this option, an ignored field starts no sync, but each sync still overwrites it.
  const isRespected = options.includes('RespectIgnoreDifferences=true');
  const ignored = isRespected
    ? [...own, ...ignoredBySettings(settingsFor(application, around))]
    : [];
  return {
    runsInstallHooksAlways: true,
    keeps: (object, { path }) => {
      const inObject = path.slice(object.field.path.length);
      return ignored.some(
        (each) => each.selects(object) && each.paths.some((start) => leadsTo(start, inObject)),
      );
    },
    replaces: ({ field }) =>
      options.includes('Replace=true') ||
      (annotationOf(field, 'argocd.argoproj.io/sync-options').text()?.includes('Replace=true') ??
        false),
  };
}

function ignoredByEntry(entry: Field): Ignored {
  const isOfType = typeMatcher(entry.get('group').text() ?? '', entry.get('kind').text() ?? '');
  const allows = (key: string, value: string) => (entry.get(key).text() || value) === value;
  return {
    selects: (object) =>
      isOfType(object) && allows('name', object.name) && allows('namespace', object.namespace),
    paths: pathsOf(entry),
  };
}

/** The key of such a setting ends in "all", in GROUP_KIND, or in a kind of the core group. */
function ignoredBySettings(settings: Field | undefined): Ignored[] {
  return (settings?.entries() ?? [])
    .filter(([key]) => key.startsWith(SETTING_PREFIX))
    .map(([key, text]) => {
      const type = key.slice(SETTING_PREFIX.length);
      const [kind = '', group = ''] = type === 'all' ? ['*', '*'] : type.split('_').toReversed();
      const entries = ignoringBadInput(() => documentsIn(text)) ?? [];
      return { selects: typeMatcher(group, kind), paths: entries.flatMap(pathsOf) };
    });
}

function typeMatcher(group: string, kind: string): (object: KubeObject) => boolean {
  const [isGroup, isKind] = [patternMatcher(group), patternMatcher(kind)];
  return (object) => isGroup(object.group) && isKind(object.kind);
}

function pathsOf(entry: Field): string[][] {
  const isScaled = entry.get('managedFieldsManagers').texts().includes(SCALING_MANAGER);
  return [
    ...entry.get('jsonPointers').texts().map(stepsOfPointer),
    ...entry.get('jqPathExpressions').texts().flatMap(stepsOfJq),
    ...(isScaled ? [['spec', 'replicas']] : []),
  ].filter(({ length }) => length > 0);
}

/** A filter is taken to let everything through, so that no error rests on how it was read. */
function stepsOfJq(expression: string): string[][] {
  return expression
    .replace(JQ_FILTER, '')
    .split(',')
    .map((path) => [...path.matchAll(JQ_STEP)].map((step) => step.slice(1).find(Boolean) ?? ANY));
}

function leadsTo(start: readonly string[], path: readonly Key[]): boolean {
  return (
    start.length <= path.length &&
    start.every((step, at) => step === ANY || step === String(path[at]))
  );
}
