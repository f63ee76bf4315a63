import { isVirtualFile } from '../base/source-file.ts';
import type { RunFlags } from './result.ts';

/** Gives the files among some flags the names that they have from another folder. */
export function withFilesRenamed<Flags extends RunFlags>(
  flags: Flags,
  rename: (name: string) => string,
): Flags {
  const { values, nodes, config } = flags;
  const renamed = (name: string) => (isVirtualFile(name) ? name : rename(name));
  return {
    ...flags,
    ...(values && { values: values.map(renamed) }),
    ...(nodes && { nodes: nodes.map(renamed) }),
    ...(config && { config: renamed(config) }),
  };
}

/** Returns flags in a form for comparing, in which it does not matter whether the context was named. */
export function withOneContext({ currentContext, ...flags }: RunFlags): RunFlags {
  return { ...flags, context: flags.context ?? currentContext };
}
