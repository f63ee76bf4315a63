import { expect, it } from 'vitest';
import { Field } from '../../base/field.ts';
import { SourceFile } from '../../base/source-file.ts';
import type { Node } from '../nodes/node.ts';
import { readPod } from '../pods/pod.ts';
import { NO_DEFAULTS } from '../pods/resources.ts';
import { Occupancy } from './occupancy.ts';
import { readRequirements } from './pod-requirements.ts';

const field = new Field({}, { locate: () => ({ file: new SourceFile('test', '') }) });

const nodeIn = (zone: string, name: string): Node => ({
  name,
  field,
  labels: new Map([['zone', zone]]),
  taints: [],
  allocatable: new Map(),
  isCordoned: false,
  version: undefined,
});

it('keeps its count of the pods in each domain as pods and nodes change', () => {
  const requirements = readRequirements(readPod(field, 'default', new Map()), {
    defaults: NO_DEFAULTS,
    claims: [],
    priority: 0,
    preempts: true,
  });
  const first = { requirements, isTerminating: false };
  const second = { ...first };
  const occupancy = new Occupancy(() => new Map());
  const [one, two] = [occupancy.addNode(nodeIn('a', 'one')), occupancy.addNode(nodeIn('a', 'two'))];
  const zones = () => Object.fromEntries(occupancy.domainsHolding(requirements, 'zone'));

  occupancy.add(first, one);
  expect(zones()).toEqual({ a: 1 });
  occupancy.add(second, two);
  expect(zones()).toEqual({ a: 2 });
  occupancy.changeNode(two, nodeIn('b', 'two'));
  expect(zones()).toEqual({ a: 1, b: 1 });
  occupancy.remove(first, one);
  occupancy.remove(first, one);
  expect(zones()).toEqual({ b: 1 });
});
