import { expect, it } from 'vitest';
import { deployment, project } from '../../test/support/project.ts';
import { objectsInText } from '../../test/support/rule-case.ts';
import { Field } from '../base/field.ts';
import { Inventory } from '../inventory/inventory.ts';
import { joinEnvironments } from '../workspace/environments.ts';
import type { RunConfig } from '../workspace/options.ts';
import { Owners } from './owners.ts';

/** Kustomize renders its objects, so they are written in no file. */
function overlayOf(name: string) {
  const objects = objectsInText(deployment(name)).map((object) => {
    const origin = Object.create(object.field.origin, { writtenIn: { value: undefined } });
    return { ...object, field: new Field(object.field.value, origin) };
  });
  return { name, environment: 'prod', objects, overlayFile: `${name}/kustomization.yaml` };
}

it("gives what an overlay deploys to the overlay's owner, also beside others in an environment", () => {
  const cwd = project({ '.git/HEAD': '', CODEOWNERS: '* @platform\n/cart/ @cart\n/pay/ @pay\n' });
  const owners = new Owners({
    settings: {},
    ownerLabels: [],
    load: { cwd },
  } as unknown as RunConfig);
  const inventory = new Inventory(joinEnvironments([overlayOf('cart'), overlayOf('pay')])[0]);
  expect(inventory.objects.map((object) => owners.of(object, inventory))).toEqual([
    '@cart',
    '@pay',
  ]);
});
