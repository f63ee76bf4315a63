import { childOf, type Field } from '../../base/field.ts';
import { titleOf } from '../../kube/objects/object.ts';
import type { Service } from '../../kube/objects/service.ts';
import { withValue } from '../../yaml/edit/path-edit.ts';
import { refOf } from '../objects.ts';
import { titleOfRef } from '../step.ts';
import { backendsOf, type Handover } from './handover.ts';
import type { Situation } from './situation.ts';
import type { Successor } from './successor.ts';

/** Returns the spec of a route that stays, with each old Service replaced by its successor. */
export function repointed(
  route: Field,
  { inventory, workload }: Situation,
  successor: Successor,
  { leaving }: Handover,
): { spec: unknown; refusals: string[] } {
  const going = inventory.services.filter(
    ({ object }) =>
      object.namespace === workload.object.namespace &&
      leaving.some((each) => refOf(each).kind === 'Service' && refOf(each).name === object.name),
  );
  const refusals: string[] = [];
  const root = backendsOf(route).reduce((value, backend) => {
    const old = going.find(({ object }) => object.name === backend.text());
    const name = old && replacementOf(old, successor);
    if (old && name === undefined)
      refusals.push(
        `${titleOfRef(refOf(route))} leads to ${titleOf(old.object)}, and no one new Service has the same ports.`,
      );
    return name === undefined
      ? value
      : withValue(value, backend.path.slice(route.path.length), name);
  }, route.value);
  return { spec: childOf(root, 'spec'), refusals };
}

function replacementOf(
  { ports, isHeadless }: Service,
  { inventory, workload }: Successor,
): string | undefined {
  const [found, rival] = inventory
    .servicesOf(workload)
    .filter(
      (each) =>
        each.isHeadless === isHeadless &&
        ports.every((old) =>
          each.ports.some(({ port, name }) => port === old.port && name === old.name),
        ),
    );
  return rival ? undefined : found?.object.name;
}
