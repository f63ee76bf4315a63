import { printable } from '../report/terminal.ts';
import type { Progress } from '../sources/context.ts';
import type { Output } from './io.ts';

const CLEAR_LINE = '\r\u001b[2K';
/** In a log, a few renders are over before a line about them would be of use. */
const FEWEST_TO_LOG = 10;

/** One line that is redrawn on a terminal, and written once in a log. */
export function progressLine(output: Output): (progress: Progress) => void {
  let hasLogged = false;
  return ({ done, total, name }) => {
    if (output.isTTY) {
      const line = printable(`Rendering ${done + 1}/${total}  ${name}`).slice(
        0,
        (output.columns || 80) - 1,
      );
      output.write(done === total ? CLEAR_LINE : `${CLEAR_LINE}${line}`);
    } else if (!hasLogged && total >= FEWEST_TO_LOG) {
      output.write(`Rendering ${total} charts and overlays…\n`);
      hasLogged = true;
    }
  };
}
