import type { RunFlags } from './result.ts';

/** Gives the files among some flags the names that they have from another folder. */
export function withFilesRenamed<Flags extends RunFlags>(
  flags: Flags,
  rename: (name: string) => string,
): Flags {
  const { values, nodes, config } = flags;
  return {
    ...flags,
    ...(values && { values: values.map(rename) }),
    ...(nodes && { nodes: nodes.map(rename) }),
    ...(config && { config: rename(config) }),
  };
}
