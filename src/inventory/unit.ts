import type { Field, Key, Origin } from '../base/field.ts';
import type { Unseen } from '../base/unseen.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import type { ChartRelease } from './chart-release.ts';

/** The objects that get applied together. Rules compare those of several units only within an environment. */
export interface Unit {
  /** The path of its chart, overlay, folder or file. */
  readonly name: string;
  readonly objects: readonly KubeObject[];
  /**
   * It is set if a program rendered the objects, and says whether a second render of the same files
   * gives the same result. A chart may print something random.
   */
  readonly rendering?: 'repeatable' | 'may-vary';
  /** The cluster that it lands in, if an Application, a release or the name of a values file says so. */
  readonly environment?: string | undefined;
  /** For a live cluster, the context of kubectl that it was read in. */
  readonly context?: string | undefined;
  /** Whether its namespace and release name are only assumed, so that it is compared with no other unit. */
  readonly standsAlone?: boolean | undefined;
  /**
   * It is set for a release: the file that declares it, then the files and overlays that lead to that one.
   * It is empty for a release of the settings.
   */
  readonly declaredIn?: readonly string[] | undefined;
  /** The inputs that it was rendered without, such as an encrypted file. They may change anything in it. */
  readonly unknownValues?: readonly string[] | undefined;
  /** Each place in its objects where a deployer has filled in a variable. */
  readonly variableUses?: readonly VariableUse[];
  /** It is set if a controller applies the objects in another way than kubectl or Helm would. */
  readonly sync?: SyncRules;
  /** For the units of an environment that are joined into this one: the unit that each document is from. */
  readonly parts?: ReadonlyMap<Origin, Unit>;
  /** The file that makes this unit out of bases, which other units may share. */
  readonly overlayFile?: string;
  /** The documents of the objects that deploy others, whose values are no workloads themselves. */
  readonly followed?: ReadonlySet<Origin>;
  /** The objects that stand for further releases, which were not rendered. */
  readonly notFollowed?: readonly Unseen[];
  /** The objects that may be meant for an alternative, so that their pairing with the rest proves nothing. */
  readonly pairedByGuess?: readonly KubeObject[];
  /** The objects of the same chart, rendered under another release name. */
  readonly secondRelease?: readonly KubeObject[] | undefined;
  /** It is set if a chart gave the objects. */
  readonly release?: ChartRelease | undefined;
  /** With `--against`: the earlier version of each object that had one. */
  readonly previous?: ReadonlyMap<KubeObject, KubeObject>;
}

export interface VariableUse {
  readonly name: string;
  /** What it was replaced with, which may be a credential. */
  readonly text: string;
  /** The object as it is written. */
  readonly object: KubeObject;
  readonly key: Key | undefined;
}

export interface SyncRules {
  /** Whether the hooks of a Helm install run on each deploy. */
  readonly runsInstallHooksAlways: boolean;
  /** Whether a deploy leaves a field of an object as it is in the cluster. */
  keeps(object: KubeObject, field: Field): boolean;
  /** Whether a deploy sends the whole object, which resets the fields that it leaves out. */
  replaces(object: KubeObject): boolean;
}

/** Returns the unit that an object was applied with, which is a part of `unit` if that is a whole environment. */
export function partOf(unit: Unit, { field }: KubeObject): Unit {
  return unit.parts?.get(field.origin) ?? unit;
}

export function partsOf(unit: Unit): Unit[] {
  return unit.parts ? [...new Set(unit.parts.values())] : [unit];
}
