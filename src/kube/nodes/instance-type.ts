import { ONE } from '../objects/quantity.ts';
import type { Resources } from '../pods/resources.ts';

export interface Machine {
  /** The full capacity. It exceeds what pods can have, so no pod is wrongly said not to fit. */
  readonly capacity: Resources;
  readonly architecture: string;
}

interface MachineShape {
  readonly cpus: number;
  readonly gib: number;
  readonly isArm: boolean;
}

const AWS_GIB_PER_CPU = new Map([
  ['c', 2],
  ['m', 4],
  ['r', 8],
  ['t', 4],
]);
/** Memory in GiB of the t family's sizes below large. No size up to large has more than two CPUs. */
const AWS_SMALL_SIZES = new Map([
  ['nano', 0.5],
  ['micro', 1],
  ['small', 2],
  ['medium', 4],
]);
const GOOGLE_GIB_PER_CPU = new Map([
  ['standard', 4],
  ['highmem', 8],
  ['highcpu', 2],
]);

/** Infers a machine from an AWS or Google instance type, for families with regular names. */
export function machineOf(type: string): Machine | undefined {
  const shape = awsShapeOf(type) ?? googleShapeOf(type);
  return (
    shape && {
      capacity: new Map([
        ['cpu', BigInt(shape.cpus) * ONE],
        ['memory', BigInt(Math.ceil(shape.gib * 2 ** 30)) * ONE],
      ]),
      architecture: shape.isArm ? 'arm64' : 'amd64',
    }
  );
}

/** Parses a name such as "m7g.2xlarge": the family, the generation, traits and the size. */
function awsShapeOf(type: string): MachineShape | undefined {
  const [, family = '', traits = '', size = ''] = /^([a-z])[3-9]([a-z-]*)\.(\w+)$/.exec(type) ?? [];
  const cpus = awsCpusOf(size);
  const gibPerCpu = AWS_GIB_PER_CPU.get(family);
  // The c4.8xlarge has 36 CPUs, against the pattern.
  if (!cpus || !gibPerCpu || type === 'c4.8xlarge') return undefined;
  // The network-optimised c5n and its like have a third more memory than their family.
  const bonus = family === 'c' && traits.includes('n') ? 1.35 : 1;
  const smallGib = family === 't' ? AWS_SMALL_SIZES.get(size) : undefined;
  return { cpus, gib: smallGib ?? cpus * gibPerCpu * bonus, isArm: traits.startsWith('g') };
}

function awsCpusOf(size: string): number | undefined {
  if (size === 'large' || AWS_SMALL_SIZES.has(size)) return 2;
  const [isExtraLarge, multiple] = /^(\d{0,3})xlarge$/.exec(size) ?? [];
  return isExtraLarge ? 4 * Number(multiple || 1) : undefined;
}

/** Parses a name such as "n2-standard-8": the series, the purpose and the CPUs. */
function googleShapeOf(type: string): MachineShape | undefined {
  const [, series = '', purpose = '', digits] = /^(\w+)-(\w+)-(\d{1,4})$/.exec(type) ?? [];
  const cpus = Number(digits);
  const gibPerCpu = GOOGLE_GIB_PER_CPU.get(purpose);
  if (!cpus || !gibPerCpu) return undefined;
  return { cpus, gib: cpus * gibPerCpu, isArm: /^(t2a|[cn]4a)$/.test(series) };
}
