import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getOrCreate } from '../../../base/collections.ts';
import { RENDER_ENV, runProgram } from '../../../base/program.ts';
import { withTemporaryFolder } from '../../../base/temporary-folder.ts';
import { Unseen } from '../../../base/unseen.ts';
import { outsideLiterals, type Piece } from './go-actions.ts';

const NO_HELM = new Unseen(
  'not-rendered',
  'ApplicationSets whose Go templates call functions; put helm on PATH, which evaluates them',
);
export const NOT_EVALUATED = new Unseen(
  'not-understood',
  'ApplicationSets whose Go templates could not be evaluated',
);

/** Argo CD has none of these, and they are all of helm's ways to look outside or to run other text. */
const ONLY_IN_HELM = /(?<![\w.$])(lookup|getHostByName|env|expandenv|tpl|include|required)\b/;
const ONLY_IN_ARGO = /(?<![\w.$])(?:normalize|slugify(?:\s+(\d+)(?:\s+(true|false))?)?)\b/g;

const NORMALIZE = `{{- define "normalize" -}}
{{ regexReplaceAll "[^-a-z0-9.]" (lower .) "-" | trunc 253 | trimAll "-." }}
{{- end -}}`;

/** Argo CD normalizes a name and then hands it to gosimple/slug, which cuts at a dash if it is "smart". */
function slugifyDefinition(name: string, size: string, isSmart: boolean): string {
  const cutAtDash = `{{- if gt (len $slug) ${size} -}}
{{- $slug = regexReplaceAll "-[^-]*$" (trunc (add1 ${size} | int) $slug) "" | trunc ${size} -}}
{{- end -}}`;
  return `{{- define "${name}" -}}
{{- $slug := include "normalize" . ${isSmart ? '' : `| trunc ${size}`} -}}
{{- $slug = regexReplaceAll "[-.]+" $slug "-" | trimAll "-" -}}
${isSmart ? cutAtDash : ''}{{ $slug }}
{{- end -}}`;
}

/** JSON escapes "<", so helm does not remove the "<no value>" that Argo CD keeps. */
const MAIN = `{{- $input := .Files.Get "input.json" | fromJson -}}
{{- $results := dict -}}
{{- range $at, $call := $input.calls -}}
{{- $_ := set $results (toString $at) (include $call.template (index $input.parameters (int $call.parameters))) -}}
{{- end -}}
results: "{{ toJson $results | b64enc }}"
`;

interface Call {
  readonly pieces: readonly Piece[];
  readonly parameters: unknown;
  readonly resolve: (result: string | Unseen) => void;
  readonly reject: (error: unknown) => void;
}

/** Evaluates Go templates with Sprig's functions. All that are asked for together take one run of helm. */
export class HelmEvaluator {
  #waiting: Call[] = [];
  #lastRun: Promise<void> = Promise.resolve();

  evaluate(pieces: readonly Piece[], parameters: unknown): Promise<string | Unseen> {
    if (pieces.some(callsHelmFunction)) return Promise.resolve(NOT_EVALUATED);
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ pieces, parameters, resolve, reject }) === 1)
        this.#lastRun = this.#lastRun.then(() => this.#runWaiting());
    });
  }

  async #runWaiting(): Promise<void> {
    await new Promise((resolve) => setImmediate(resolve));
    const calls = this.#waiting.splice(0);
    try {
      const results = await withTemporaryFolder((folder) => runHelm(calls, folder));
      for (const [at, { resolve }] of calls.entries())
        resolve(results instanceof Unseen ? results : (results[at] ?? NOT_EVALUATED));
    } catch (error) {
      for (const { reject } of calls) reject(error);
    }
  }
}

function callsHelmFunction(piece: Piece): boolean {
  return (
    'code' in piece &&
    outsideLiterals(piece.code, (code) => code.replace(ONLY_IN_HELM, '')) !== piece.code
  );
}

async function runHelm(
  calls: readonly Call[],
  folder: string,
): Promise<Record<number, string> | Unseen> {
  writeChart(calls, folder);
  const outcome = await runProgram('helm', ['template', '--', 'set', folder], {
    cwd: folder,
    env: RENDER_ENV,
  });
  if (outcome.type === 'missing') return NO_HELM;
  // helm's complaint may quote a parameter, so it is not shown.
  const encoded = outcome.type === 'done' && /^results: "(.*)"/m.exec(outcome.output)?.[1];
  if (!encoded) return NOT_EVALUATED;
  const results: Record<number, string> = JSON.parse(Buffer.from(encoded, 'base64').toString());
  return results;
}

function writeChart(calls: readonly Call[], folder: string): void {
  const definitions = new Map([['normalize', NORMALIZE]]);
  const asInclude = (call: string, size = '50', smart = 'true') => {
    const name = call === 'normalize' ? call : `slugify-${size}-${smart}`;
    getOrCreate(definitions, name, () => slugifyDefinition(name, size, smart === 'true'));
    return `include "${name}"`;
  };
  // Literal text is written as a string, so that only the code that we have checked can run.
  const textOf = (piece: Piece) =>
    'code' in piece
      ? `{{ ${outsideLiterals(piece.code, (code) => code.replaceAll(ONLY_IN_ARGO, asInclude))} }}`
      : piece.text && `{{ ${JSON.stringify(piece.text)} }}`;

  mkdirSync(join(folder, 'templates'));
  const write = (path: string, text: string) => writeFileSync(join(folder, path), text);
  const templates = new Map<readonly Piece[], string>();
  const parameters = new Map<unknown, number>();
  const input = calls.map((call) => ({
    parameters: getOrCreate(parameters, call.parameters, () => parameters.size),
    template: getOrCreate(templates, call.pieces, () => {
      const path = `templates/_${templates.size}.tpl`;
      write(path, call.pieces.map(textOf).join(''));
      return `set/${path}`;
    }),
  }));
  write('Chart.yaml', 'apiVersion: v2\nname: set\nversion: 0.1.0\n');
  write('input.json', JSON.stringify({ calls: input, parameters: [...parameters.keys()] }));
  write('templates/_argo.tpl', [...definitions.values()].join('\n'));
  write('templates/main.yaml', MAIN);
}
