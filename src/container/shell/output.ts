import { resolvePath } from '../files.ts';
import { argumentsOf, type Launch, programOf } from '../launch.ts';
import { joinTexts, mapLines, type Text, textOfWord, UNKNOWN } from '../text.ts';
import { applySed, readSedCall } from './sed.ts';

/** Returns what a command prints, or undefined. Only commands that write settings are modelled. */
export function outputOf(launch: Launch, input: Text | undefined): Text | undefined {
  const { at, files, folder, environment } = launch;
  const args = argumentsOf(launch);
  const literal = (value: string) => textOfWord({ value, at });
  const concatenated = (paths: readonly string[]) => {
    const texts = (paths.length > 0 ? paths : ['-']).map((path) =>
      path === '-' ? input : files.read(resolvePath(folder, path)),
    );
    return texts.every((text) => text !== undefined) ? joinTexts(literal(''), texts) : undefined;
  };

  switch (programOf(launch)) {
    case ':':
    case 'true':
      return literal('');
    case 'echo': {
      const words = args.filter((arg, index) => index > 0 || !/^-[neE]+$/.test(arg));
      return literal(`${unescaped(words.join(' '))}\n`);
    }
    case 'printf':
      return literal(printf(args));
    case 'cat':
      return concatenated(args);
    case 'tee':
      return input;
    case 'sed': {
      const call = readSedCall(args);
      const text = concatenated(call.files);
      return text && applySed(text, call);
    }
    case 'envsubst':
      // An unset name in lower case is one of nginx's own variables, which people keep from
      // envsubst.
      return (
        input &&
        mapLines(input, (line) =>
          line.replaceAll(/\$\{?([A-Za-z_]\w*)\}?/g, (whole, name: string) => {
            const unset = /[a-z]/.test(name) ? whole : UNKNOWN;
            return environment.get(name)?.value ?? unset;
          }),
        )
      );
    default:
      return undefined;
  }
}

function unescaped(text: string): string {
  return text.includes('\\') ? text.replaceAll('\\n', '\n').replaceAll('\\t', '\t') : text;
}

/** The format is used again until the arguments run out. */
function printf([format = '', ...args]: readonly string[]): string {
  const remaining = args.toReversed();
  const once = () => unescaped(format).replaceAll(/%[sdb]/g, () => remaining.pop() ?? '');
  let printed = once();
  while (remaining.length > 0 && /%[sdb]/.test(format)) printed += once();
  return printed;
}
