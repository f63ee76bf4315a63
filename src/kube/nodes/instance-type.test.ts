import { expect, it } from 'vitest';
import { ONE } from '../objects/quantity.ts';
import { machineOf } from './instance-type.ts';

it.each([
  ['t3.micro', 2, 1, 'amd64'],
  ['t3a.large', 2, 8, 'amd64'],
  ['t4g.medium', 2, 4, 'arm64'],
  ['m5.xlarge', 4, 16, 'amd64'],
  ['m7i-flex.2xlarge', 8, 32, 'amd64'],
  ['c6gd.4xlarge', 16, 32, 'arm64'],
  ['r6a.48xlarge', 192, 1536, 'amd64'],
  ['e2-standard-4', 4, 16, 'amd64'],
  ['n2-highmem-8', 8, 64, 'amd64'],
  ['t2a-standard-2', 2, 8, 'arm64'],
])('%s has %i CPUs and %i GiB, on %s', (type, cpus, gib, architecture) => {
  expect(machineOf(type)).toEqual({
    capacity: new Map([
      ['cpu', BigInt(cpus) * ONE],
      ['memory', BigInt(gib) * 2n ** 30n * ONE],
    ]),
    architecture,
  });
});

it('does not give a c5n.large less than its 5.25 GiB', () => {
  expect(machineOf('c5n.large').capacity.get('memory')).toBeGreaterThan(5376n * 2n ** 20n * ONE);
});

it.each(['c4.8xlarge', 'm5.metal', 'g5.xlarge', 'e2-medium', 'Standard_D4s_v5', '${TYPE}', ''])(
  'does not guess at "%s"',
  (type) => expect(machineOf(type)).toBeUndefined(),
);
