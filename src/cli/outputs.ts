import { mkdirSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Command } from 'commander';
import { statOf } from '../base/paths.ts';
import { InputError, type Problem, refuseEmpty, unwritable } from '../base/problem.ts';
import { readSourceFile } from '../base/read-file.ts';
import { writeAtomically } from '../base/write-atomically.ts';
import { formatProblems } from '../report/problems.ts';
import { Terminal } from '../report/terminal.ts';
import { type Io, terminalOf } from './io.ts';
import { choice, repeatable } from './options.ts';

const FORMAT_BY_EXTENSION: readonly (readonly [RegExp, string])[] = [
  [/\.sarif(\.json)?$/i, 'sarif'],
  [/\.json$/i, 'json'],
  [/\.xml$/i, 'junit'],
  [/\.html?$/i, 'html'],
  [/\.md$/i, 'markdown'],
  [/\.prom$/i, 'prometheus'],
  [/\.(txt|log)$/i, 'text'],
  [/\.(patch|diff)$/i, 'patch'],
  [/\.ya?ml$/i, 'yaml'],
];

export interface OutputFlags {
  readonly format?: string;
  readonly output?: readonly string[];
  /** `values` and `config` name input files, which no report may overwrite. */
  readonly values?: readonly string[];
  readonly config?: string | false;
}

/** The first format is the one that is printed by default. */
export type Formats<Subject> = Readonly<
  Record<string, (subject: Subject, terminal: Terminal) => string | Promise<string>>
>;

export function withOutputOptions(command: Command, formats: Formats<never>): Command {
  const output = repeatable(
    '-o, --output <[format=]file>',
    'also write a file, in the format of its extension; - prints it',
  );
  return command
    .addOption(
      choice('--format <format>', 'what to print', Object.keys(formats)).default(
        undefined,
        Object.keys(formats)[0],
      ),
    )
    .addOption(output);
}

/** Decides where each format goes. It is built before the work, so a mistyped flag fails early. */
export class Outputs<Subject> {
  readonly printed: string;
  readonly #files: readonly { readonly format: string; readonly file: string }[];

  /**
   * @param used The files that this run reads or keeps, which no report may overwrite.
   * @param ownOutput Matches what an earlier run wrote, if that holds objects and so looks like an input.
   * @throws InputError
   */
  constructor(
    private readonly formats: Formats<Subject>,
    { format, output = [], values = [], config }: OutputFlags,
    private readonly io: Io,
    used: readonly (string | undefined)[],
    ownOutput?: RegExp,
  ) {
    const [usual = 'text'] = Object.keys(formats);
    const taken = new Set(
      [...used, ...values, config].flatMap((file) => (file ? resolve(io.cwd, file) : [])),
    );
    const all = output.map((written) => parseOutput(written, formats));
    const named = all.filter(({ file }) => file !== '-');
    const printed = all.findLast(({ file }) => file === '-');
    // As in other tools, `--format sarif --output results` writes SARIF to the file, and does not print it.
    const [only, second] = named;
    const takesFormat =
      format !== undefined &&
      !printed &&
      only &&
      !second &&
      !only.given &&
      extensionAllows(formatOfFile(only.file, formats), format);
    this.printed = takesFormat ? usual : (printed?.given ?? format ?? usual);
    this.#files = named.map(({ given, file }) => {
      const path = resolve(io.cwd, file);
      const chosen = given ?? (takesFormat ? format : formatOfFile(file, formats));
      refuseEmpty({ '--output': file });
      if (chosen === undefined && Object.hasOwn(formats, file))
        throw new InputError(`--output takes a file. To print ${file}, say --format ${file}.`);
      if (chosen === undefined)
        throw new InputError(
          `Say which format to write, as in --output json=${file}. There are ${Object.keys(formats).join(', ')}.`,
        );
      if (taken.has(path))
        throw new InputError('This run uses that file already. Give --output another.', { file });
      if (looksLikeInput(path, ownOutput))
        throw new InputError('This is an input, and no report. Give --output another file.', {
          file,
        });
      taken.add(path);
      return { format: chosen, file };
    });
  }

  includes(...formats: readonly string[]): boolean {
    return [this.printed, ...this.#files.map(({ format }) => format)].some((each) =>
      formats.includes(each),
    );
  }

  /** @throws InputError If a file cannot be written, but only after the others have been tried. */
  async write(
    subjectFor: (format: string) => Subject,
    problems: readonly Problem[],
  ): Promise<void> {
    const { io, printed } = this;
    const text = await this.#render(printed, subjectFor, terminalOf(io.stdout, io));
    // The github format has the problems as annotations, and GitHub reads standard error too.
    printReport(text, printed === 'github' ? [] : problems, io);
    await this.writeFiles(subjectFor);
  }

  /**
   * Writes only the files, for a command that prints in a way of its own.
   * @throws InputError
   */
  async writeFiles(subjectFor: (format: string) => Subject): Promise<void> {
    let failure: InputError | undefined;
    for (const { format, file } of this.#files) {
      const path = resolve(this.io.cwd, file);
      const text = await this.#render(format, subjectFor, new Terminal());
      try {
        mkdirSync(dirname(path), { recursive: true });
        await writeAtomically({ path, name: file, content: text });
      } catch (error) {
        failure ??= unwritable(file, error);
      }
    }
    if (failure) throw failure;
  }

  async #render(format: string, subjectFor: (format: string) => Subject, terminal: Terminal) {
    return (await this.formats[format]?.(subjectFor(format), terminal)) ?? '';
  }
}

/** Splits `FORMAT=FILE` or `FORMAT:FILE`. Any other prefix is a part of the file's name. */
function parseOutput(written: string, formats: Formats<never>): { given?: string; file: string } {
  const [, prefix = '', rest = ''] = /^([a-z]+)[=:](.*)$/s.exec(written) ?? [];
  return Object.hasOwn(formats, prefix) ? { given: prefix, file: rest } : { file: written };
}

/** Whether a file looks like an input. It goes by content, as the inputs are not yet known. */
function looksLikeInput(path: string, ownOutput: RegExp | undefined): boolean {
  if (!/\.(ya?ml|json)$/i.test(path) || !statOf(path)?.isFile()) return false;
  const { text } = readSourceFile(path, path);
  if (ownOutput?.test(text)) return false;
  // A report in JSON quotes its excerpts, and so has a backslash before their quotes.
  const isObject = /^[ -]*apiVersion *:|(?<!\\)"apiVersion"\s*:/m.test(text);
  const isBaseline = /"baseline"\s*:\s*\[/.test(text);
  const isSettings = /\.ya?ml$/i.test(path) && /^[\w-]+:/m.test(text);
  return isObject || isBaseline || isSettings || basename(path) === 'package.json';
}

/** Whether the format that a file's extension stands for is compatible with another. */
function extensionAllows(usual: string | undefined, format: string): boolean {
  return [undefined, format, 'text'].includes(usual) || (usual === 'json' && format === 'sarif');
}

function formatOfFile(file: string, formats: Formats<never>): string | undefined {
  const format = FORMAT_BY_EXTENSION.find(([extension]) => extension.test(file))?.[1];
  return format !== undefined && Object.hasOwn(formats, format) ? format : undefined;
}

export function printReport(report: string, problems: readonly Problem[], io: Io): void {
  io.stdout.write(report);
  if (problems.length > 0)
    io.stderr.write(
      `${report === '' ? '' : '\n'}${formatProblems(problems, terminalOf(io.stderr, io))}`,
    );
}
