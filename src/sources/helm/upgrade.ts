import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../base/collections.ts';
import { annotationOf, identity, type KubeObject, typeOf } from '../../kube/objects/object.ts';
import type { ChartTemplates, TemplateBody } from './chart-templates.ts';
import { ACTION } from './template-lines.ts';

const UPGRADE_FLAG = /\bRelease\.Is(Upgrade|Install)\b/;
const REVISION = /(?<![\w.)$])(\$\w*)?(\.\w+)*\.Release\.Revision\b/g;
const COMPARISON = /\b(eq|ne|lt|le|gt|ge)\s/;
/** Matches an action that prints nothing: control, an assignment to a variable, or a failure. */
const SILENT_ACTION = /^((if|else|end|with|range|fail)\b|\$\w+\s*:?=)|\|\s*fail$/;
const CHANGES_VALUES = /\b(set|unset|(must)?merge(Overwrite)?)\s+[$.(]/i;

/** Whether an upgrade may render other objects than an install, and so is worth a second run of helm. */
export function asksAboutUpgrade(templates: ChartTemplates): boolean {
  return templates.reaching(dependsOnUpgrade).length > 0;
}

/** A helper that only refuses some upgrades, as those of common library charts do, changes no object. */
function dependsOnUpgrade({ actions, text }: TemplateBody): boolean {
  if (!actions.some((code) => UPGRADE_FLAG.test(code) || comparesRevision(code))) return false;
  const writesText = text.replaceAll('{{}}', '').trim() !== '';
  return (
    writesText || actions.some((code) => !SILENT_ACTION.test(code) || CHANGES_VALUES.test(code))
  );
}

function comparesRevision(code: string): boolean {
  return code.includes('Release.Revision') && COMPARISON.test(code);
}

export function asksAboutRevision(templates: ChartTemplates): boolean {
  return templates.reaching(dependsOnRevision).length > 0;
}

function dependsOnRevision({ actions }: TemplateBody): boolean {
  return actions.some(comparesRevision);
}

/**
 * `helm template --is-upgrade` leaves the revision at 1, so this writes 2 wherever a template compares
 * it. A revision that is only printed stays, which keeps the names of objects the same.
 */
export function withSecondRevision(template: string): string {
  return template.replaceAll(ACTION, (action) =>
    comparesRevision(action) ? action.replaceAll(REVISION, '2') : action,
  );
}

/**
 * Returns the objects of an upgrade, and those of the install that it does not replace. A release spends
 * its life upgraded, so that version of an object counts.
 */
export function objectsOverLifetime(
  installed: readonly KubeObject[],
  upgraded: readonly KubeObject[],
): KubeObject[] {
  const before = new Set(installed.map(keyOf));
  const after = new Set(upgraded.map(keyOf));
  const added = groupBy(
    upgraded.filter((object) => !before.has(keyOf(object))),
    typeOf,
  );
  const isReplaced = (object: KubeObject) =>
    after.has(keyOf(object)) ||
    (added.get(typeOf(object)) ?? []).some((other) => replaces(other, object));
  return [...upgraded, ...installed.filter((object) => !isReplaced(object))];
}

/** helm deletes what an upgrade no longer renders, except hooks. Equal hooks differ by a random name. */
function replaces(added: KubeObject, gone: KubeObject): boolean {
  const isHook = ({ field }: KubeObject) => annotationOf(field, 'helm.sh/hook').isSet;
  return isHook(gone) || isHook(added)
    ? isDeepStrictEqual(added.field.valueAt('spec'), gone.field.valueAt('spec'))
    : true;
}

function keyOf(object: KubeObject): string {
  return identity(typeOf(object), object.namespace, object.name);
}
