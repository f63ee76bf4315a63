import { printable } from '../report/terminal.ts';
import type { Progress } from '../sources/context.ts';
import type { Output } from './io.ts';

const CLEAR_LINE = '\r\u001b[2K';
/** Fewer renders than this finish too soon to be worth a line in a log. */
const MIN_RENDERS_TO_LOG = 10;

/** Shows progress in one line, which is redrawn on a terminal and written once in a log. */
export function progressLine(output: Output): (progress: Progress) => void {
  let hasLogged = false;
  return ({ done, total, name }) => {
    if (output.isTTY) {
      const width = (output.columns || 80) - 1;
      const line = printable(`Rendering ${done + 1}/${total}  ${name}`).slice(0, width);
      output.write(done === total ? CLEAR_LINE : `${CLEAR_LINE}${line}`);
    } else if (!hasLogged && total >= MIN_RENDERS_TO_LOG) {
      output.write(`Rendering ${total} charts and overlays…\n`);
      hasLogged = true;
    }
  };
}
