import { ONE } from './quantity.ts';
import type { Resources } from './resources.ts';

export interface Machine {
  /** The whole machine, which is more than pods can have, so that nothing is wrongly said not to fit. */
  readonly capacity: Resources;
  readonly architecture: string;
}

const GIB_PER_CPU = new Map([
  ['c', 2],
  ['m', 4],
  ['r', 8],
  ['t', 4],
  ['standard', 4],
  ['highmem', 8],
  ['highcpu', 2],
]);
/** Memory in GiB of AWS's sizes below large, which in the t family all have up to two CPUs. */
const SMALL_SIZES = new Map([
  ['nano', 0.5],
  ['micro', 1],
  ['small', 2],
  ['medium', 4],
]);

/** What the name of an AWS or Google machine type tells, for the families whose names are regular. */
export function machineOf(type: string): Machine | undefined {
  const [, family = '', traits = '', multiple, size = ''] =
    /^([cmrt])[3-9]([a-z-]*)\.(\d*)(\w+)$/.exec(type) ?? [];
  const [, series, purpose = '', cores] =
    /^(\w+)-(standard|highmem|highcpu)-(\d+)$/.exec(type) ?? [];
  const awsCpus =
    size === 'xlarge'
      ? 4 * Number(multiple || 1)
      : size === 'large' || SMALL_SIZES.has(size)
        ? 2
        : undefined;
  const cpus = cores ? Number(cores) : awsCpus;
  // The network-optimised c5n and its like have a third more memory than their family.
  const perCpu =
    (GIB_PER_CPU.get(family || purpose) ?? 0) * (family === 'c' && traits.includes('n') ? 1.35 : 1);
  if (!cpus || perCpu === 0) return undefined;
  const gib = (family === 't' && SMALL_SIZES.get(size)) || cpus * perCpu;
  return {
    capacity: new Map([
      ['cpu', BigInt(cpus) * ONE],
      ['memory', BigInt(Math.ceil(gib * 2 ** 30)) * ONE],
    ]),
    architecture: traits.startsWith('g') || /^(t2a|[cn]4a)$/.test(series ?? '') ? 'arm64' : 'amd64',
  };
}
