import { posix } from 'node:path';
import { type Change, firstOf, rewrite } from '../../base/change.ts';
import { endOfLine, insertion, startOfComments, type TextEdit } from '../../base/text-edit.ts';
import { addRootInstruction } from '../../container/edits/dockerfile.ts';
import type { Image } from '../../container/image.ts';
import type { Text } from '../../container/text.ts';

/** Where the settings of one php-fpm are. */
export interface PhpFpmFiles {
  readonly image: Image;
  /** The settings files, in the order in which php-fpm reads them. */
  readonly files: readonly { readonly path: string; readonly text: Text }[];
}

const COMMENT = /^\s*[;#]/;

export function addGlobalSetting(server: PhpFpmFiles, setting: string): Change[] {
  const underHeading = (text: string) => {
    const heading = /^[ \t]*\[global\]/im.exec(text);
    return heading ? insertion(endOfLine(text, heading.index), `\n${setting}`) : undefined;
  };
  // The section goes just before a heading, so that it does not take in the lines after it.
  const asSection = (text: string) => {
    const heading = /^[ \t]*\[/m.exec(text);
    return heading
      ? insertion(startOfComments(text, heading.index, COMMENT), `[global]\n${setting}\n\n`)
      : undefined;
  };
  return firstOf(
    ...inEachFile(server, underHeading),
    ...inEachFile(server, asSection),
    inNewFile(server, 'shutdown', ['[global]', setting]),
  );
}

export function addPool(server: PhpFpmFiles, name: string, settings: readonly string[]): Change[] {
  const lines = [`[${name}]`, ...settings];
  const atEnd = (text: string) =>
    /^[ \t]*\[(?!global\])/im.test(text) || /^[ \t]*pm\b/m.test(text)
      ? insertion(endOfLine(text, text.trimEnd().length), `\n\n${lines.join('\n')}`)
      : undefined;
  return firstOf(...inEachFile(server, atEnd), inNewFile(server, name, lines));
}

/**
 * Offers the edit in each file, last read first. It does not apply to a stock file, or to one that
 * a build step changes.
 */
function inEachFile(
  { files }: PhpFpmFiles,
  edit: (text: string) => TextEdit | undefined,
): Change[] {
  return files
    .toReversed()
    .map(({ text }) =>
      rewrite(text.at(0, text.content.length), (current) =>
        current === text.content ? edit(current) : undefined,
      ),
    );
}

/** Adds a file next to those that the main file includes, named so that it is read last. */
function inNewFile(
  { files, image }: PhpFpmFiles,
  name: string,
  lines: readonly string[],
): Change[] {
  const included = files[1]?.path;
  if (included === undefined) return [];
  const path = posix.join(posix.dirname(included), `zzz-${name}.conf`);
  return addRootInstruction(
    image,
    `RUN printf '%s\\n' ${lines.map((line) => `'${line}'`).join(' ')} > ${path}`,
  );
}
