import type { ImageMatch } from '../../load/images/dockerfiles.ts';
import { compareText, groupBy, unique } from '../../source/collections.ts';
import { list } from '../../source/words.ts';
import type { Terminal } from '../terminal.ts';

/** Which Dockerfile was taken for which image, since a wrong guess would give false findings. */
export function imageLines(matches: readonly ImageMatch[], terminal: Terminal): string[] {
  const sorted = matches.toSorted((a, b) => compareText(a.dockerfile, b.dockerfile));
  const matched = groupBy(
    sorted.filter(({ image }) => image !== undefined),
    ({ dockerfile, target }) => (target ? `${dockerfile} (${target})` : dockerfile),
  );
  const lone = sorted
    .filter(({ image }) => image === undefined)
    .map(({ dockerfile }) => dockerfile);
  const items = [
    ...[...matched].map(([dockerfile, alike]) => {
      const [images, reasons] = [
        alike.map(({ image = '' }) => image),
        alike.map(({ by = '' }) => by),
      ];
      return `${dockerfile} is ${list(unique(images))}, by ${list(unique(reasons))}`;
    }),
    ...(lone.length > 0 ? [`Checked alone, with no manifest: ${list(lone, 12)}`] : []),
  ];
  return items.length === 0
    ? []
    : [
        terminal.paint('bold', 'Dockerfiles'),
        ...items.flatMap((text) => terminal.wrap(text, '  - ', '    ')),
      ];
}
