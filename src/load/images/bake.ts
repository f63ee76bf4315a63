import { UNKNOWN } from '../../image/text.ts';
import { getOrCreate } from '../../source/collections.ts';
import { Field, isMapping, type Mapping } from '../../source/field.ts';
import type { SourceFile } from '../../source/source-file.ts';
import { parseSingleDocument } from '../../source/split-documents.ts';
import { argumentsIn, type DeclaredBuild, pathsOf, platformsIn } from './build.ts';

/** The targets of a docker-bake file, one for each tag. */
export function bakeBuilds(path: string, file: SourceFile): DeclaredBuild[] {
  const root = path.endsWith('.json')
    ? parseSingleDocument(file)
    : new Field(parseHcl(file.text), { locate: () => ({ file }) });
  const filled = (text: string | undefined) =>
    text?.replaceAll(
      /\$\{(\w+)\}/g,
      (_, name: string) => root.get('variable', name, 'default').text() ?? UNKNOWN,
    );
  const lineages = new Map<string, Field[]>();
  const lineageOf = (name: string): Field[] =>
    getOrCreate(lineages, name, () => {
      const target = root.get('target', name);
      lineages.set(name, []);
      return [
        ...new Set([target, ...target.get('inherits').texts().toReversed().flatMap(lineageOf)]),
      ];
    });

  return root
    .get('target')
    .entries()
    .flatMap(([name, own]) => {
      const setting = (key: string) =>
        lineageOf(name)
          .map((each) => each.get(key))
          .find(({ isSet }) => isSet) ?? own.get(key);
      const given = lineageOf(name)
        .toReversed()
        .flatMap((each) => [...argumentsIn(each.get('args'))]);
      const build = {
        ...pathsOf(path, {
          context: filled(setting('context').text()),
          dockerfile: filled(setting('dockerfile').text()),
        }),
        target: filled(setting('target').text()),
        arguments: new Map(given),
        platforms: platformsIn(setting('platforms')),
      };
      return setting('tags')
        .texts()
        .map((tag) => ({ ...build, image: filled(tag) ?? tag }));
    });
}

const TOKEN = /#.*|\/\/.*|\/\*[^]*?\*\/|"(?:[^"\\$\n]|\\.|\$\{[^}\n]*\}|\$)*"|[\w.-]+|\n|\S/g;
const MOST_NESTING = 32;

/** As much of HCL as bake files need: blocks, strings, lists and mappings. Any other expression is UNKNOWN. */
function parseHcl(text: string): Mapping {
  const tokens = (text.match(TOKEN) ?? [])
    .filter((token) => !/^(#|\/[/*])/.test(token))
    .toReversed();
  const peek = () => tokens.at(-1) ?? '}';
  const unquoted = (token = '') => token.replaceAll(/^"|"$/g, '');
  const atEnd = () => /^[\n,\]}]$/.test(peek());

  function body(depth: number): Mapping {
    const found = new Map<string, unknown>();
    for (let token = tokens.pop(); token !== undefined && token !== '}'; token = tokens.pop()) {
      const key = unquoted(token);
      if (/^[=:]$/.test(peek()) && tokens.pop()) found.set(key, expression(depth));
      else if (/^\w/.test(token) && peek().startsWith('"')) {
        const label = unquoted(tokens.pop());
        const earlier = found.get(key);
        found.set(key, { ...(isMapping(earlier) && earlier), [label]: expression(depth) });
      }
    }
    return Object.fromEntries(found);
  }

  function list(depth: number): unknown[] {
    const items: unknown[] = [];
    while (!/^[\]}]$/.test(peek())) {
      if (atEnd()) tokens.pop();
      else items.push(expression(depth));
    }
    tokens.pop();
    return items;
  }

  function term(depth: number): unknown {
    const token = tokens.pop() ?? '';
    if (depth > MOST_NESTING) return UNKNOWN;
    if (token === '{') return body(depth + 1);
    if (token === '[') return list(depth + 1);
    return token.startsWith('"') ? unquoted(token) : UNKNOWN;
  }

  function expression(depth: number): unknown {
    let value = term(depth);
    while (!atEnd()) [value] = [UNKNOWN, term(depth)];
    return value;
  }

  return body(0);
}
