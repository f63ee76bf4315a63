import { groupBy, unique } from '../../base/collections.ts';
import type { Field } from '../../base/field.ts';
import { list } from '../../base/words.ts';
import type { Regenerated } from '../../inventory/chart-release.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import { partsOf } from '../../inventory/unit.ts';
import { hookOf } from '../../kube/objects/hook.ts';
import { annotationOf, identityOf, type KubeObject, titleOf } from '../../kube/objects/object.ts';
import { caBundlesOf } from '../../kube/objects/webhook.ts';
import { entriesOf, holdsCertificate, isSettings } from '../../kube/pods/settings.ts';
import { defineRule, mark, type Report } from '../rule.ts';
import { nameOf } from '../wording.ts';
import {
  isCredential,
  type NewValue,
  OLD_VALUE_USES,
  type OldValueUse,
  oldValueUseOf,
} from './regenerated-values.ts';
import {
  isChartedServer,
  readersBySettings,
  rollsWith,
  type SettingsReader,
} from './settings-readers.ts';

type Readers = ReadonlyMap<KubeObject, readonly SettingsReader[]>;

export const secretRegenerated = defineRule({
  id: 'secret-regenerated',
  operation: 'deploy',
  stake: 'data',
  scope: 'long-running',
  needs: ['annotations'],
  mightFire: (workload, { inventory }) => isChartedServer(workload, inventory),
  severities: ['warning', 'advice'],
  what: "A chart generates a password, key or certificate anew at each deploy. It is a warning if something keeps the old one: a volume, encrypted data or sessions, the other members of a cluster, or pods that do not roll, such as a webhook's. `lookup` and install-only hooks prevent it under Helm and Flux, but not under Argo CD.",
  why: 'The install works. After the first upgrade the Secret no longer matches the database or the running pods, often unnoticed until a pod restarts, and the old value is gone from it.',
  example: `
  kind: Secret
  stringData:
-   ENCRYPTION_KEY: "{{ randAlphaNum 32 }}"
+   ENCRYPTION_KEY: "{{ .Values.encryptionKey }}"
  ---
  kind: Deployment
  spec:
    template:
      spec:
        containers:
          - name: web
            envFrom:
              - secretRef:
                  name: web`,
  fix: {
    note: 'For a release that is installed, copy the value that is in use before the next deploy replaces it.',
  },

  *check({ inventory }) {
    if (!partsOf(inventory.unit).some(({ release }) => release?.regenerated.size)) return;
    const readers = readersBySettings(inventory);
    const changed = inventory.objects.flatMap((object) => {
      const change = nextDeployChangeOf(object, inventory);
      return change ? { object, change } : [];
    });
    for (const { object, change } of changed)
      if (change.hasNewAuthority) yield* newAuthorityReports(object, readers, inventory);
    for (const { object, change } of changed) {
      const own = readers.get(object) ?? [];
      yield* change.isGone
        ? deletedAtUpgradeReports(object, own)
        : replacedValueReports(object, newValuesOf(object, change, own, inventory), inventory);
    }
  },
});

/** Returns what the next deploy changes in the cluster, and not only in the render. */
function nextDeployChangeOf(object: KubeObject, inventory: Inventory): Regenerated | undefined {
  const { release, sync } = inventory.unitOf(object);
  const change = release?.regenerated.get(identityOf(object));
  const runs = change && hookOf(object)?.runs;
  if (runs === undefined || runs === 'every-release') return change;
  return runs !== 'on-request' && sync?.runsInstallHooksAlways ? change : undefined;
}

function isOverwritten(object: KubeObject, field: Field, inventory: Inventory): boolean {
  const { sync } = inventory.unitOf(object);
  // The cluster holds `stringData` under `data`, which is what an Application names.
  const stored = field.parent?.key === 'stringData' && object.field.get('data', field.key ?? '');
  return !sync?.keeps(object, field) && !(stored && sync?.keeps(object, stored));
}

function newValuesOf(
  object: KubeObject,
  { keys }: Regenerated,
  readers: readonly SettingsReader[],
  inventory: Inventory,
): NewValue[] {
  if (!isSettings(object)) return newVariablesOf(object, keys, inventory);
  const entries = entriesOf(object);
  // A private key belongs to the certificate beside it, and signs nothing that lasts.
  const hasCertificate = entries.some(holdsCertificate);
  return entries.flatMap(({ key, field, text }) => {
    const settings = keys.get(key);
    if (!settings || !isOverwritten(object, field, inventory)) return [];
    const own = readers.filter(({ use }) => use.keys?.includes(key) ?? true);
    const variables = own.flatMap(({ use }) => (use.by === 'variable' && use.target) || []);
    const names = [key, ...settings, ...variables];
    const isCertificate = hasCertificate && text.includes('-----BEGIN ');
    if (object.kind !== 'Secret' && !isCertificate && !names.some(isCredential)) return [];
    return {
      key,
      field,
      names,
      isCertificate,
      readers: own.map(({ workload, use }) => ({
        workload,
        field: use.field,
        image: use.container.get('image').text() ?? '',
        rolls: rollsWith(workload, object, inventory),
      })),
    };
  });
}

function newVariablesOf(
  object: KubeObject,
  keys: Regenerated['keys'],
  inventory: Inventory,
): NewValue[] {
  return inventory
    .workloadsOf(object)
    .filter((workload) => isChartedServer(workload, inventory))
    .flatMap((workload) =>
      workload.pod.containers.flatMap(({ field, image }) =>
        field
          .get('env')
          .items()
          .flatMap((variable) => {
            const [key, value] = [variable.get('name').text() ?? '', variable.get('value')];
            if (!keys.has(key) || !isCredential(key) || !isOverwritten(object, value, inventory))
              return [];
            const readers = [{ workload, field: variable.get('name'), image, rolls: true }];
            return { key, field: value, names: [key], isCertificate: false, readers };
          }),
      ),
    );
}

function* replacedValueReports(
  object: KubeObject,
  values: readonly NewValue[],
  inventory: Inventory,
): Iterable<Report> {
  const judged = values.map((value) => ({ value, oldUse: oldValueUseOf(value, inventory) }));
  const byUse = groupBy(judged, ({ oldUse }) => oldUse.type);
  const worst = OLD_VALUE_USES.map((type) => byUse.get(type)).find(Boolean) ?? [];
  const [first] = worst;
  if (!first) return;
  const { value, oldUse } = first;
  const keys = list(worst.map((each) => each.value.key));
  const others = judged.filter((each) => !worst.includes(each)).map((each) => each.value.key);
  yield {
    severity: oldUse.type === 'none' ? 'advice' : 'warning',
    object,
    workloads: unique(values.flatMap(({ readers }) => readers.map(({ workload }) => workload))),
    message: `Each ${deployWordFor(object, inventory)} generates a new ${keys} in ${nameOf(object)}${consequenceOf(oldUse)}.`,
    marks: [
      mark(value.field, 'differs from one render to the next'),
      ...(oldUse.reader
        ? [mark(oldUse.reader.field, `${titleOf(oldUse.reader.workload.object)} reads it`)]
        : []),
    ],
    ...(others.length > 0 && { detail: `It also replaces ${list(others)}.` }),
    help: helpFor(object, inventory),
    causes: [causeOf(object)],
  };
}

function consequenceOf({ type, reader }: OldValueUse): string {
  const title = reader ? titleOf(reader.workload.object) : '';
  return {
    stored: `, while ${title} keeps the first one on its volume, so logins fail`,
    'lasting-key': ', so what the old one encrypted or signed is no longer accepted',
    members: `, so a restarted member of ${title} is refused by the others`,
    'may-be-stored': `, while ${title} can keep the first one on its volume`,
    stale: `, while the pods of ${title} run on with the old one until each happens to restart`,
    none: '',
  }[type];
}

/** Helm deletes what a release no longer renders, unless it is a hook or is to be kept. */
function* deletedAtUpgradeReports(
  object: KubeObject,
  readers: readonly SettingsReader[],
): Iterable<Report> {
  const reader = readers.find(({ use }) => !use.isOptional);
  const isKept = annotationOf(object.field, 'helm.sh/resource-policy').value === 'keep';
  if (!reader || isKept || hookOf(object)) return;
  yield {
    severity: 'warning',
    object,
    workloads: unique(readers.map(({ workload }) => workload)),
    message: `The first upgrade deletes ${nameOf(object)}, because the chart renders it only at the install, and new pods of ${titleOf(reader.workload.object)} cannot start.`,
    marks: [
      mark(object.field.get('metadata', 'name'), 'is not in the render of an upgrade'),
      mark(reader.use.field, 'needs it to start'),
    ],
    help: 'always render it, with the values that lookup finds, or annotate it with helm.sh/resource-policy: keep',
    causes: [causeOf(object)],
  };
}

/** A new authority works only if the server gets a new certificate too, and starts again to read it. */
function* newAuthorityReports(
  object: KubeObject,
  readers: Readers,
  inventory: Inventory,
): Iterable<Report> {
  for (const { field, service } of caBundlesOf(object)) {
    const [namespace = '', name = ''] = ['namespace', 'name'].map((key) => service.get(key).text());
    const found = inventory.find('Service', namespace, name);
    if (!found || !isOverwritten(object, field, inventory)) continue;
    const servers = inventory.workloadsOf(found);
    const served = [...readers]
      .filter(([secret]) => secret.kind === 'Secret' && entriesOf(secret).some(holdsCertificate))
      .flatMap(([secret, all]) =>
        all
          .filter(({ workload }) => servers.includes(workload))
          .map((each) => ({ secret, ...each })),
      );
    const renewed = served.find(({ secret }) => nextDeployChangeOf(secret, inventory)?.keys.size);
    const { secret, workload, use } = renewed ?? served[0] ?? {};
    if (!secret || !workload || !use || (renewed && rollsWith(workload, secret, inventory)))
      continue;
    yield {
      severity: 'warning',
      object: secret,
      workloads: [workload],
      message: `Each ${deployWordFor(object, inventory)} gives ${titleOf(object)} a new authority, while ${nameOf(workload)} goes on serving the old certificate, so the API server's calls to it fail.`,
      marks: [
        mark(field, 'differs from one render to the next'),
        mark(use.field, renewed ? 'changes too, but nothing rolls the pods' : 'stays as it was'),
      ],
      help: helpFor(object, inventory),
      causes: [causeOf(secret)],
    };
  }
}

function deployWordFor(object: KubeObject, inventory: Inventory): string {
  return inventory.unitOf(object).sync ? 'sync' : 'upgrade';
}

function helpFor(object: KubeObject, inventory: Inventory): string {
  return inventory.unitOf(object).sync
    ? 'give the chart a fixed value or an existing Secret, since lookup finds nothing under Argo CD; or list the field in ignoreDifferences, with RespectIgnoreDifferences=true'
    : 'give the chart a fixed value or an existing Secret, or have the template reuse the installed value with lookup';
}

function causeOf(object: KubeObject): string {
  return `regenerated: ${nameOf(object)}`;
}
