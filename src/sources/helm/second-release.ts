import type { ChartTemplates, TemplateBody } from './chart-templates.ts';

/** Matches `.Release.Name`, and any use of the whole of `.Release`. */
const RELEASE_NAME = /\bRelease\b(?!\.(Namespace|Service|Revision|IsInstall|IsUpgrade)\b)/;
/** Matches code that we cannot follow: values run as templates, computed names, and the whole context as text. */
const HIDDEN_CODE = /\btpl\b|\binclude\s+[^\s"`]|\bto\w+\s+\$(?![\w.])|(?<![\w.])\$\s*\|/;
/** Matches the functions that give another result each time, which keeps the names of two releases apart. */
const RANDOM =
  /(?<![\w.$])(rand[A-Z]\w*|gen[A-Z]\w*|uuidv4|shuffle|now|ago|htpasswd|bcrypt|encryptAES)\b/;

/** Whether a render under another release name can differ from the first, and so is worth a run of helm. */
export function mayDifferByRelease(templates: ChartTemplates): boolean {
  return templates.reaching(mayDiffer).length > 0;
}

function mayDiffer({ actions }: TemplateBody): boolean {
  return actions.some((code) =>
    [RELEASE_NAME, HIDDEN_CODE, RANDOM].some((each) => each.test(code)),
  );
}
