import { getOrCreate } from '../base/collections.ts';
import { type Installer, installerMeantBy } from '../kube/objects/apply-order.ts';
import type { KubeObject } from '../kube/objects/object.ts';
import type { Inventory } from './inventory.ts';
import type { Unit } from './unit.ts';

const installers = new WeakMap<Unit, { readonly installer: Installer | undefined }>();

/** Returns what creates an object in an order that annotations set, unless it is already installed. */
export function installerOf(object: KubeObject, inventory: Inventory): Installer | undefined {
  if (object.isLive) return undefined;
  const unit = inventory.unitOf(object);
  return getOrCreate(installers, unit, () => {
    const meant = installerMeantBy(unit.objects);
    return { installer: meant && (knownInstallerOf(unit) ?? meant) };
  }).installer;
}

function knownInstallerOf({ sync, release }: Unit): Installer | undefined {
  if (sync) return 'Argo CD';
  return release?.waits === undefined ? undefined : 'Helm';
}
