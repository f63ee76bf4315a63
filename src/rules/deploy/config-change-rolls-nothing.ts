import { set } from '../../base/change.ts';
import { groupBy, unique } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import { list } from '../../base/words.ts';
import type { ChartRelease, Templates } from '../../inventory/chart-release.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { annotationOf, identityOf, type KubeObject, titleOf } from '../../kube/objects/object.ts';
import { commandAndEnvOf, type Container } from '../../kube/pods/container.ts';
import type { Pod } from '../../kube/pods/pod.ts';
import {
  entriesOf,
  type SettingsEntry,
  settingsReadBy,
  type SettingsUse,
} from '../../kube/pods/settings.ts';
import type { Workload } from '../../kube/workloads/workload.ts';
import { settingsHabitsOf } from '../../products/settings-habits.ts';
import { defineRule, type Fix, mark, type Report, type Severity } from '../rule.ts';
import { nameOf } from '../wording.ts';
import { isChartedServer, rollsWith } from './settings-readers.ts';

const CHECKSUM_NAME = /checksum|hash|digest|sha\d*(sum)?$/i;
const CHECKSUM = /^[\da-f]{32,}$/;
/** Matches a name that ends in a hash or a revision, and so changes with the content. */
const VERSIONED_NAME = /-(v?\d+|(?=[a-f]*\d)[\da-f]{6,})$/;
const RELOADER = /reload|watch|k8s-sidecar/i;
const ASKS_TO_RELOAD = /^(--?[\w.-]*|[A-Z_]*)(reload|watch)[\w.-]*(=(?!false$|0?$).*)?$/i;
const SETTINGS_FILE =
  /\.(ya?ml|json|toml|ini|conf|cfg|cnf|config|properties|xml|env|hcl)$|^config$/i;

export const configChangeRollsNothing = defineRule({
  id: 'config-change-rolls-nothing',
  operation: 'deploy',
  stake: 'uptime',
  scope: 'long-running',
  needs: ['annotations'],
  mightFire: (workload, { inventory }) => isChartedServer(workload, inventory),
  severities: ['warning', 'advice'],
  what: "A chart's values feed a ConfigMap or Secret that the pods read at their start, and nothing rolls them when it changes: no checksum, hashed name or Reloader. It is a warning for variables, `subPath` mounts and files of settings. It is advice for other files, and in a dependency or a chart from elsewhere. Servers and sidecars that reload files are exempt, and so are settings that hold only ports or image names. Workloads that read the same settings share one finding.",
  why: 'The upgrade succeeds and changes nothing. The new settings arrive pod by pod at some later restart, where a mistake in them is hard to trace.',
  example: `
  kind: ConfigMap
  data:
    LOG_LEVEL: "{{ .Values.logLevel }}"
  ---
  kind: Deployment
  spec:
    template:
+     metadata:
+       annotations:
+         checksum/config: '{{ include (print $.Template.BasePath "/config.yaml") . | sha256sum }}'
      spec:
        containers:
          - name: web
            envFrom:
              - configMapRef:
                  name: web`,
  fix: {
    safety: 'unsafe',
    note: 'The pods roll once for the new annotation, and from then on at each change to that template.',
  },

  *check({ inventory, skipsAdvice }) {
    const readers = inventory.workloads.flatMap(
      (workload) => staleReaderOf(workload, inventory, skipsAdvice) ?? [],
    );
    const alike = groupBy(readers, ({ settings, severity, isOwn }) =>
      [severity, isOwn, ...settings.map(identityOf)].join(' '),
    );
    for (const [first, ...others] of alike.values()) if (first) yield reportOn(first, others);
  },
});

/** A finding names this many of the workloads that share settings. */
const MOST_NAMED = 3;

interface StaleReader extends Pick<StaleSettings, 'use' | 'entry'> {
  readonly workload: Workload;
  readonly settings: readonly KubeObject[];
  readonly severity: Severity;
  readonly isOwn: boolean;
  readonly fix: Fix | undefined;
}

function staleReaderOf(
  workload: Workload,
  inventory: Inventory,
  skipsAdvice: boolean | undefined,
): StaleReader | undefined {
  const { object, pod } = workload;
  const { release } = inventory.unitOf(object);
  if (!release || !isChartedServer(workload, inventory) || !rollsByItself(workload))
    return undefined;
  const isOwn = release.templates.isOwn(object);
  if (!isOwn && skipsAdvice) return undefined;
  const all = settingsReadBy(pod).flatMap(
    (use) => staleSettingsOf(use, workload, release, inventory) ?? [],
  );
  const sure = all.filter((each) => each.isReadAtStart);
  const stale = sure.length > 0 ? sure : all;
  const [first] = stale;
  if (!first) return undefined;
  const settings = unique(stale.map((each) => each.settings));
  return {
    ...first,
    workload,
    settings,
    isOwn,
    severity: isOwn && sure.length > 0 ? 'warning' : 'advice',
    fix: isOwn ? checksumFix(workload, settings, release.templates) : undefined,
  };
}

/** Workloads that read the same settings share one finding, which is then about those settings. */
function reportOn(first: StaleReader, others: readonly StaleReader[]): Report {
  const { workload, settings, severity, isOwn, use, entry, fix } = first;
  const readers = [first, ...others];
  const names = readers.slice(0, MOST_NAMED).map((each) => nameOf(each.workload));
  if (readers.length > MOST_NAMED) names.push(`${readers.length - MOST_NAMED} more`);
  const misplaced = workload.object.field.get('metadata', 'annotations').entries().find(isChecksum);
  return {
    severity,
    object: (others.length > 0 ? settings[0] : undefined) ?? workload.object,
    workloads: readers.map((each) => each.workload),
    message: `An upgrade that changes only ${list(settings.map(titleOf))} leaves the pods of ${list(names)} running with the old settings.`,
    marks: [
      mark(use.field, HOW_READ[use.by]),
      mark(entry.field, 'comes from the values'),
      ...(misplaced
        ? [mark(misplaced[1], "is on the workload, and not on its pods' template")]
        : []),
    ],
    help: isOwn
      ? "put a checksum of the settings into an annotation of the pods' template"
      : 'have Reloader watch the workload, or change an annotation of its pods along with the settings',
    fix: fix && { ...fix, changes: readers.flatMap((each) => each.fix?.changes ?? []) },
  };
}

const HOW_READ: Record<SettingsUse['by'], string> = {
  variable: 'variables are set only when a container starts',
  subPath: 'a file that is mounted with subPath is never updated',
  volume: 'the file is updated, but nothing tells the program to read it again',
};

interface StaleSettings {
  readonly settings: KubeObject;
  readonly use: SettingsUse;
  readonly entry: SettingsEntry;
  readonly isReadAtStart: boolean;
}

function rollsByItself({ rollsOut, strategy }: Workload): boolean {
  return rollsOut && strategy?.type !== 'OnDelete';
}

function staleSettingsOf(
  use: SettingsUse,
  workload: Workload,
  { templates, regenerated }: ChartRelease,
  inventory: Inventory,
): StaleSettings | undefined {
  const { pod, object } = workload;
  const settings = inventory.find(use.kind, pod.namespace, use.name);
  if (!settings || inventory.unitOf(settings) !== inventory.unitOf(object)) return undefined;
  if (settings.field.valueAt('immutable') === true || VERSIONED_NAME.test(use.name))
    return undefined;
  const isCovered = checksumsOf(pod).some((each) => !templates.leavesOut(each, settings));
  if (isCovered || isReloaded(use, pod) || rollsWith(workload, settings, inventory))
    return undefined;
  const generated = regenerated.get(identityOf(settings))?.keys;
  const entries = entriesOf(settings, use.keys).filter(
    ({ key, field, text }) =>
      !generated?.has(key) && !text.startsWith('-----BEGIN ') && templates.isFedByValues(field),
  );
  const sure = entries.find((entry) => isReadAtStart(entry, use, pod));
  const entry = sure ?? entries[0];
  return entry && { settings, use, entry, isReadAtStart: sure !== undefined };
}

function checksumsOf({ field, containers }: Pod): Field[] {
  const variables = containers
    .flatMap((container) => container.field.get('env').items())
    .map((each): [string, Field] => [each.get('name').text() ?? '', each.get('value')])
    .filter(([name, value]) => CHECKSUM_NAME.test(name) && CHECKSUM.test(value.text() ?? ''));
  return [
    ...['annotations', 'labels'].flatMap((key) => field.get('metadata', key).entries()),
    ...variables,
  ]
    .filter(isChecksum)
    .map(([, value]) => value);
}

function isChecksum([name, value]: [string, Field]): boolean {
  return CHECKSUM_NAME.test(name) || CHECKSUM.test(value.text() ?? '');
}

/** Only a whole volume is updated, so nothing can reload a variable or a `subPath`. */
function isReloaded({ by, name, kind }: SettingsUse, pod: Pod): boolean {
  if (by !== 'volume') return false;
  const mounting = settingsReadBy(pod).filter((use) => use.kind === kind && use.name === name);
  return pod.containers.some(
    (each) =>
      reloadsFiles(each) && mounting.some((use) => use.container.value === each.field.value),
  );
}

function reloadsFiles(container: Container): boolean {
  return (
    RELOADER.test(`${container.name} ${container.image.replace(/.*\//, '')}`) ||
    settingsHabitsOf(container.image).reloadsFiles === true ||
    commandAndEnvOf(container).some((word) => ASKS_TO_RELOAD.test(word))
  );
}

function isReadAtStart({ key, text }: SettingsEntry, use: SettingsUse, pod: Pod): boolean {
  const container = pod.containers.find(({ field }) => field.value === use.container.value);
  // An init container's work is often needed only once, and a script is read each time that it runs.
  if (text === '' || text.startsWith('#!') || key.endsWith('.sh')) return false;
  if (!container) return SETTINGS_FILE.test(key);
  // A restart does not change a password that is stored with the data.
  if (use.kind === 'Secret' && settingsHabitsOf(container.image).passwords === 'stored')
    return false;
  if (use.by !== 'volume') return true;
  const path = `${use.target?.replace(/\/$/, '')}/${key}`;
  return SETTINGS_FILE.test(key) || commandAndEnvOf(container).some((word) => word.endsWith(path));
}

function checksumFix(
  { object, pod }: Workload,
  settings: readonly KubeObject[],
  templates: Templates,
): Fix | undefined {
  const checksums = settings.map((each) => templates.checksumOf(each, object));
  if (checksums.includes(undefined)) return undefined;
  const free = (name: string) => !annotationOf(pod.field, `checksum/${name}`).isSet;
  // The name of an object holds that of the release, so it cannot be written into the template.
  const names = ['settings', ...checksums.map((_, at) => `settings-${at + 2}`)].filter(free);
  const added = unique(checksums).map((value, at) => [`checksum/${names[at]}`, value] as const);
  const annotations = pod.field.get('metadata', 'annotations');
  return {
    summary: `annotate the pods with a checksum of ${list(settings.map(titleOf))}`,
    changes: annotations.isSet
      ? added.map(([name, value]) => set(annotations.get(name), value))
      : [set(annotations, Object.fromEntries(added))],
  };
}
