import { isPlaceholder } from '../../base/placeholder.ts';
import { pathsOfProgram } from '../../container/shell/paths.ts';
import { textOfProgram } from '../../container/shell/scripts.ts';
import { isKnown, withRedactionsUnknown } from '../../container/text.ts';
import type { InspectedContainer } from '../../inventory/containers.ts';

/** A program that we do not follow may well write a script here while it runs. */
const WRITTEN_AT_RUN_TIME = /^\/(var\/)?(tmp|run)\//;

/** Returns what an exec preStop hook cannot start in a real image: its program, or that script's interpreter. */
export function missingForHook(inspected: InspectedContainer): string | undefined {
  const { container, image, programs } = inspected;
  const [program] = container?.preStop?.command ?? [];
  if (!container || program === undefined || image.unseen) return undefined;
  // An entrypoint script may have added to the files.
  const allFiles = [image.files, ...programs.flatMap(({ chain }) => chain?.end.files ?? [])];
  const isMissing = (name: string) =>
    isKnown(withRedactionsUnknown(name)) &&
    !isPlaceholder(name) &&
    (name.includes('/') || isKnown(image.environment.get('PATH')?.value ?? '')) &&
    pathsOfProgram(name, image).every(
      (path) =>
        !WRITTEN_AT_RUN_TIME.test(path) &&
        allFiles.every((files) => files.lookUp(path) === 'absent'),
    );
  if (isMissing(program)) return program;
  const at = container.field;
  const script = textOfProgram({ ...image, argv: [{ value: program, at }], at });
  const [, first, second] = /^#![ \t]*(\S+)[ \t]*(\w\S*)?/.exec(script?.text.content ?? '') ?? [];
  const interpreters = [first, first?.endsWith('/env') ? second : undefined];
  return interpreters.find((each) => each && !each.includes('=') && isMissing(each));
}
