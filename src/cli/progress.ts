import { printable } from '../report/terminal.ts';
import type { Progress } from '../sources/context.ts';
import type { Output } from './io.ts';

const CLEAR_LINE = '\r\u001b[2K';
/** Fewer renders than this finish too soon to be worth a line in a log. */
const MIN_RENDERS_TO_LOG = 10;

/** Returns a function that redraws one line of a terminal, and writes nothing to a log. '' clears the line. */
export function statusLine(output: Output): (text: string) => void {
  return (text) => {
    if (!output.isTTY) return;
    const width = (output.columns || 80) - 1;
    output.write(`${CLEAR_LINE}${printable(text).slice(0, width)}`);
  };
}

/** Shows the progress of renders in one line, which is redrawn on a terminal and written once in a log. */
export function progressLine(output: Output): (progress: Progress) => void {
  const showStatus = statusLine(output);
  let hasLogged = false;
  return ({ done, total, name }) => {
    if (output.isTTY) {
      showStatus(done === total ? '' : `Rendering ${done + 1}/${total}  ${name}`);
    } else if (!hasLogged && total >= MIN_RENDERS_TO_LOG) {
      output.write(`Rendering ${total} charts and overlays…\n`);
      hasLogged = true;
    }
  };
}
