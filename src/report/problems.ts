import { groupBy } from '../base/collections.ts';
import type { Problem } from '../base/problem.ts';
import { list } from '../base/words.ts';
import { formatLocation, paragraphs, type Terminal } from './terminal.ts';

/** Formats problems for stderr. A cause that many files share, such as no helm, is given once. */
export function formatProblems(problems: readonly Problem[], terminal: Terminal): string {
  return paragraphs(
    [...groupBy(problems, ({ message }) => message)].map(([message, alike]) => {
      const places = list(
        alike.flatMap(({ location }) => (location ? formatLocation(location) : [])),
      );
      const [first = '', ...rest] = terminal.wrap(places || message, 'problem  ', '  ');
      return [
        first.replace('problem', (word) => terminal.paint('red', word)).trimEnd(),
        ...rest,
        ...(places ? terminal.wrap(message, '  ') : []),
      ];
    }),
  );
}
