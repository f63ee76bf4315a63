import { posix } from 'node:path';
import { type Files, resolvePath } from '../../files.ts';
import { argumentsOf, type Launch, programOf } from '../../launch.ts';
import { optionValues } from '../../options.ts';
import { isKnown, type Text, textOfWord } from '../../text.ts';
import { applySed, readSedCall } from '../sed.ts';
import { filesAfterExtraction } from './monorepo.ts';
import { filesAfterNpm } from './npm.ts';
import { filesAfterPackageManager } from './packages.ts';
import { writeFile } from './write.ts';

const SETTINGS_FILE = /\.(conf|ini)$/;

/** Returns the files after a command. Only the usual commands for setting up are modelled. */
export function filesAfter(launch: Launch, input: Text | undefined): Files {
  const { files, folder } = launch;
  const args = argumentsOf(launch);
  const operands = args.filter((arg) => !arg.startsWith('-'));
  const paths = () => operands.filter(isKnown).map((operand) => resolvePath(folder, operand));
  switch (programOf(launch)) {
    case 'cp':
    case 'ln':
    case 'mv':
      return copy(launch, operands);
    case 'install':
      return installFiles(launch);
    case 'touch':
      // Only a page for a probe counts as new. Any other file may already exist, with any content.
      return paths()
        .filter((path) => !files.has(path) && /\/(public|html)\/[\w-]+(\.html|\.txt)?$/.test(path))
        .reduce((all, path) => all.put(path, textOfWord({ value: '', at: launch.at })), files);
    case 'rm':
    case 'unlink':
      return paths().reduce((all, path) => all.put(path, 'absent'), files);
    case 'mkdir':
      return paths().reduce((all, path) => all.withFolder(path), files);
    case 'tee': {
      const appends = args.includes('-a') || args.includes('--append');
      return operands.reduce(
        (all, name) => writeFile({ ...launch, files: all }, name, input, appends),
        files,
      );
    }
    case 'sed':
      return editInPlace(launch, args);
    case 'perl':
    case 'crudini':
    case 'patch':
    case 'sponge':
      return paths()
        .filter((path) => files.read(path))
        .reduce((all, path) => all.put(path, 'opaque'), files);
    case 'apt':
    case 'apt-get':
    case 'apk':
      return filesAfterPackageManager(launch);
    case 'npm':
      return filesAfterExtraction(launch) ?? filesAfterNpm(launch);
    default:
      return (
        filesAfterExtraction(launch) ??
        settingsWrittenBy(launch).reduce((all, path) => all.put(path, 'opaque'), files)
      );
  }
}

function installFiles(launch: Launch): Files {
  const args = argumentsOf(launch);
  const operands = args.filter(
    (arg, index) => !arg.startsWith('-') && !/^-\w*[mog]$/.test(args[index - 1] ?? ''),
  );
  return args.some((arg) => /^-\w*[dt]/.test(arg)) ? launch.files : copy(launch, operands);
}

/** Returns the settings files written by a download, `gomplate -o` or `dockerize -template`. */
function settingsWrittenBy({ argv, folder }: Launch): string[] {
  if (!argv.some(({ value }) => SETTINGS_FILE.test(value))) return [];
  return optionValues(argv, '-o', '-O', '--out', '--output', '-template')
    .map(({ value }) => value.replace(/.*:/, ''))
    .filter((name) => isKnown(name) && SETTINGS_FILE.test(name))
    .map((name) => resolvePath(folder, name));
}

function copy(launch: Launch, written: readonly string[]): Files {
  const { files, folder } = launch;
  if (!written.every(isKnown)) return files;
  const paths = written.map((operand) => resolvePath(folder, operand));
  const target = paths.at(-1) ?? '';
  const isFolder = /(^|\/)\.?$/.test(written.at(-1) ?? '') || files.lookUp(target) === 'folder';
  return paths.slice(0, -1).reduce((all, path, index) => {
    const isContents = written[index]?.endsWith('/.');
    const to = isFolder && !isContents ? posix.join(target, posix.basename(path)) : target;
    if (programOf(launch) === 'ln')
      return all.link(to, resolvePath(posix.dirname(to), written[index] ?? ''));
    // What a build step made cannot be read, but its copy still leads back to it.
    const copied = (files.has(path) ? all : all.put(to, 'opaque')).withCopy(to, { files, path });
    return programOf(launch) === 'mv' ? copied.put(path, 'absent') : copied;
  }, files);
}

function editInPlace({ files, folder }: Launch, args: readonly string[]): Files {
  const call = readSedCall(args);
  return (call.isInPlace ? call.files : [])
    .map((name) => resolvePath(folder, name))
    .reduce((all, path) => {
      const text = all.read(path);
      return text ? all.put(path, applySed(text, call) ?? 'opaque') : all;
    }, files);
}
