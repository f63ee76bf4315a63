import type { Field } from '../../base/field.ts';
import type { Templates } from '../../inventory/chart-release.ts';
import { hashedTemplatesIn } from './hashed-templates.ts';
import { ACTION } from './template-lines.ts';
import { TemplateOrigin } from './template-origin.ts';

/** Matches an action that prints only what stays for the life of a release, or the name of an object. */
const PRINTS_A_NAME =
  /^\{\{-?\s*(\$?\.(Release|Chart)\.|(include|template)\s+"[^"]*(name|namespace|host)"|(end|else)\s*-?\}\}|\/\*)/i;
/** A port or an image is also written into a pod or a Service, so a change to it is no silent one. */
const PORT_OR_IMAGE = /\.(ports?|image)(\.|$)|[a-z](Ports?|Image)(\.|$)/;
/** What a chart generates or looks up is not what its user edits. */
const GENERATES = /\b(rand[A-Z]|gen[A-Z]|lookup\b|uuidv4\b|passwords\.manage\b)/;
const CHANGES_ALWAYS = /\bRelease\.(Revision|Time)\b|(?<![\w.$"-])(now|rand[A-Z]\w*|uuidv4)\b/;

/** Answers from the text of the templates. Of a field that it cannot trace, it claims nothing. */
export const PRINTED_BY_TEMPLATES: Templates = {
  isOwn: ({ field: { origin } }) =>
    origin instanceof TemplateOrigin &&
    origin.source.split('/')[1] === 'templates' &&
    !origin.elsewhere([]),

  isFedByValues(field) {
    const actions = actionsBehind(field);
    return (
      !actions.some((code) => GENERATES.test(code)) &&
      actions.some((code) => !PRINTS_A_NAME.test(code) && !printsPortOrImage(code))
    );
  },

  changesEachDeploy: (field) => actionsBehind(field).some((code) => CHANGES_ALWAYS.test(code)),

  leavesOut(checksum, settings) {
    // The lines around a checksum that a helper prints may hold another one.
    if (!isTraced(checksum)) return false;
    const { name } = pathOf(settings.field);
    const hashed = hashedTemplatesIn(actionsBehind(checksum).join(''));
    return hashed !== undefined && !hashed.includes(name);
  },

  checksumOf(settings, reader) {
    const [hashed, own] = [pathOf(settings.field), pathOf(reader.field)];
    // A template that includes itself never ends.
    if (!/^[\w./-]+$/.test(hashed.name) || hashed.chart !== own.chart || hashed.name === own.name)
      return undefined;
    // Backquotes need no escape, however the YAML around them is quoted.
    return `{{ include (print $.Template.BasePath \`/${hashed.name}\`) $ | sha256sum }}`;
  },
};

function printsPortOrImage(code: string): boolean {
  const values = code.match(/\.Values(\.\w+)+/g);
  return values
    ? values.every((path) => PORT_OR_IMAGE.test(path))
    : /^\{\{-?\s*(include|template)\s+"[^"]*(\.(port|image)|[a-z](Port|Image))"/.test(code);
}

function isTraced({ origin, path }: Field): boolean {
  return origin instanceof TemplateOrigin && origin.trace(path).nodes.length > path.length;
}

function pathOf({ origin }: Field): { chart: string; name: string } {
  const source = origin instanceof TemplateOrigin ? origin.source : '';
  const [, chart = '', name = ''] = /^(.*?)\/templates\/(.*)$/.exec(source) ?? [];
  return { chart, name };
}

/** Returns the actions in the lines of a field, or else of the nearest key around it that can be traced. */
function actionsBehind({ origin, path }: Field): string[] {
  if (!(origin instanceof TemplateOrigin)) return [];
  const { file, nodes } = origin.trace(path);
  const node = nodes.at(-1);
  if (!node) return [];
  const [first = '', ...rest] = file.text.slice(node.start).split(/\n|\r(?!\n)/);
  // An action may stand at any indentation, so only text ends the entry.
  const end = rest.findIndex((line) => {
    const at = line.search(/\S/);
    return line.startsWith('---') || (at !== -1 && at <= node.indent && !line.startsWith('{{', at));
  });
  const below = end === -1 ? rest : rest.slice(0, end);
  // The conditions and assignments at the end belong to the next entry.
  const last = below.findLastIndex(
    (line) => !/^\s*(\{\{-?\s*(if|else|end|with|range|\$\w+\s*:?=)[^}]*\}\}\s*)?$/.test(line),
  );
  return [first, ...below.slice(0, last + 1)].join('\n').match(ACTION) ?? [];
}
