import { posix } from 'node:path';
import { unreadable, type Unseen } from '../../../base/unseen.ts';
import type { Trace } from '../../../container/files.ts';
import { isKnown, type Text, UNKNOWN } from '../../../container/text.ts';
import type { JvmApplication } from '../application.ts';
import { propertiesAmong } from '../flags.ts';
import { documentsIn } from './documents.ts';
import { type Values, valuesOf } from './settings.ts';

/** The weakest first. */
const EXTENSIONS = ['.yaml', '.yml', '.properties'];

/** Reads files of settings, and remembers the first that it could not read. */
export class SettingsFiles {
  unseen: Unseen | undefined;

  /** Returns the documents of a file, the weakest first. With no extension, it may have any. */
  at({ files, path }: Trace): Values[] {
    const hasExtension = EXTENSIONS.includes(posix.extname(path));
    return (hasExtension ? [path] : EXTENSIONS.map((each) => path + each)).flatMap((each) => {
      if (!isKnown(each) || files.lookUp(each) === 'opaque') this.miss(each);
      const text = files.read(each);
      return text ? this.in(each, text) : [];
    });
  }

  in(name: string, text: Text): Values[] {
    const documents = documentsIn(name, text);
    if (!documents) this.miss(name);
    return documents ?? [];
  }

  miss(name: string): void {
    this.unseen ??= unreadable(isKnown(name) ? posix.basename(name) : 'a file of its settings');
  }
}

export function resourceOf({ project }: JvmApplication, name: string): Trace {
  return { files: project.files, path: posix.join(project.path, 'src/main/resources', name) };
}

/** Returns the system properties and then the variables, which both outrank every file. */
export function processValuesOf({ command, launch }: JvmApplication): Values[] {
  return [valuesOf(propertiesAmong(command.flags)), valuesOf(launch.environment.entries())];
}

export function hasUnreadValues({ command, launch }: JvmApplication): boolean {
  const words = [...command.flags, ...command.args];
  return launch.environment.isOpen || words.some(({ value }) => value.startsWith(UNKNOWN));
}
