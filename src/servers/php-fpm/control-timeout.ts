import { replaceAt } from '../../container/edits/replace.ts';
import type { Launch } from '../../container/launch.ts';
import type { Word } from '../../container/text.ts';
import { secondsIn } from '../duration.ts';
import type { MissingTimeout } from '../server.ts';
import { addGlobalSetting, type PhpFpmFiles } from './edit-settings.ts';

const ZERO_TIMEOUT = /(?<=process_control_timeout\s*=[ \t]*)(?![ \t])(0[smhd]?|"0?"|(?=;|$))/;

/** php-fpm waits for its workers only as long as `process_control_timeout`, which is 0 by default. */
export function missingControlTimeout(
  written: Word | undefined,
  launch: Launch,
  server: PhpFpmFiles,
): MissingTimeout | undefined {
  // An image that we do not know may set it in a file that we have not seen.
  const isMissing = written
    ? written.value === '' || secondsIn(written)?.value === 0
    : server.image.system.isKnown;
  if (!isMissing) return undefined;
  return {
    at: (written ?? launch).at,
    label: written
      ? 'gives workers no time to finish'
      : 'runs php-fpm with no process_control_timeout',
    remedy(seconds) {
      const setting = `process_control_timeout = ${seconds}s`;
      return {
        summary: `set ${setting}`,
        help: `set ${setting} under [global] in the settings of php-fpm`,
        changes: written
          ? [replaceAt(written.at, ZERO_TIMEOUT, `${seconds}s`)]
          : addGlobalSetting(server, setting),
      };
    },
  };
}
