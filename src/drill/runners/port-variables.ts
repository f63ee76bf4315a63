import type { DrilledWorkload } from '../inputs/drilled-workload.ts';
import { RUNTIME_PROBE_PORT } from '../networks/pod-networks.ts';

/** Sets PORT, PORT_NAME and NAME_PORT for named ports, and the manifest's own port variables. */
export function portVariables(
  ports: ReadonlyMap<number, number>,
  written: Readonly<Record<string, string>>,
  { pod, port }: DrilledWorkload,
): Record<string, string> {
  const named = (pod?.containers ?? [])
    .flatMap((each) => each.ports)
    .flatMap(({ name, number }) => {
      const word = name?.toUpperCase().replaceAll('-', '_');
      return word && number
        ? [[`PORT_${word}`, number] as const, [`${word}_PORT`, number] as const]
        : [];
    });
  const numbered = [...ports.keys()].map((number) => [`PORT_${number}`, number] as const);
  const own = Object.entries(written).flatMap(([name, value]) =>
    name.includes('PORT') && ports.has(Number(value)) ? [[name, Number(value)] as const] : [],
  );
  const all = [
    ['SEATRIAL_PROBE_PORT', RUNTIME_PROBE_PORT] as const,
    ...numbered,
    ...named,
    ...own,
    ['PORT', port] as const,
  ];
  return Object.fromEntries(all.map(([name, number]) => [name, String(ports.get(number))]));
}

/** Expands port variables in an argument, such as a `--bind :$PORT` that the user has quoted. */
export function expandPortVariables(
  word: string,
  env: Readonly<Record<string, string | undefined>>,
): string {
  return word.replaceAll(
    /\$(?:(PORT\w*)|[({](PORT\w*)[)}])/g,
    (whole, bare?: string, bracketed?: string) => env[bare ?? bracketed ?? ''] ?? whole,
  );
}
