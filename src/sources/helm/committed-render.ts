// Tells the output of `helm template` that is made anew from a copy that was taken once and is now the user's.
import { basename, dirname, join } from 'node:path';
import { getOrCreate } from '../../base/collections.ts';
import { isInside, upFrom } from '../../base/paths.ts';
import { Refusal } from '../../base/refusal.ts';
import type { SourceFile } from '../../base/source-file.ts';
import { ignoringBadInput } from '../best-effort.ts';
import { LoadContext, type LoadOptions } from '../context.ts';
import { walk } from '../walk.ts';
import { type Chart, CHART_FILE, chartAt, isChart } from './chart.ts';

const SOURCE_COMMENT = /^# Source: ([^\s/]+)\/(?:charts\/[^\s/]+\/)*templates\//m;
const WARNS_OF_EDITS = /^#.*\bdo not (edit|modify)\b/im;
/** Matches the names of scripts, makefiles and workflows, which have one of these extensions or none. */
const MAY_RUN_HELM = /^[^.]+$|\.(\w*sh|mk|ya?ml)$/;
const WRITES_OUTPUT = /--output-dir|\|\s*tee\b|(?<!2)>(?!\s*(&|\/dev\/))/;
/** Matches the settings of kpt's function that runs `helm template` and writes into the package. */
const KPT_RENDER = /^kind: RenderHelmChart\b/m;

/** What a repository has that may write renders. */
interface Renderers {
  readonly charts: readonly Chart[];
  /** The commands that write the output of `helm template` to a file. */
  readonly commands: readonly { readonly file: string; readonly words: ReadonlySet<string> }[];
}

export class CommittedRenders {
  readonly #context: LoadContext;
  readonly #byRepository = new Map<string, Renderers>();

  constructor(options: LoadOptions) {
    // A chart that the settings leave out of a check still renders.
    this.#context = new LoadContext({ ...options, isExcluded: () => false });
  }

  /** Returns why a file must not be edited, if it is a chart's output and something shows that it is rendered again. */
  refusalFor(path: string, { name, text }: SourceFile): Refusal | undefined {
    const source = SOURCE_COMMENT.exec(text);
    const chartName = source?.[1];
    if (!source || chartName === undefined || isTemplate(path)) return undefined;
    const refusal = (chart: string, sign: string) =>
      new Refusal(
        `${name} is rendered from the chart ${chart}${sign}, so the next render would undo an edit. Change the chart or its values, and render it again.`,
      );
    const top = this.#context.boundaryOf(dirname(path));
    const { charts, commands } = getOrCreate(this.#byRepository, top, () => this.#search(top));
    const chart = charts.find((each) => each.name === chartName);
    if (chart) return refusal(`in ${this.#context.nameOf(chart.folder)}`, '');
    const command = commands.find(({ words }) => words.has(chartName) || words.has(basename(path)));
    if (command) return refusal(chartName, ` by ${command.file}`);
    const isMarked = WARNS_OF_EDITS.test(text.slice(0, source.index));
    return isMarked ? refusal(chartName, ' and says not to edit it') : undefined;
  }

  #search(top: string): Renderers {
    const paths = walk(top, this.#context);
    return {
      charts: paths
        .filter((path) => basename(path) === CHART_FILE)
        .flatMap((path) => chartAt(dirname(path), this.#context) ?? []),
      commands: paths
        .filter((path) => MAY_RUN_HELM.test(basename(path)))
        .flatMap(
          (path) => ignoringBadInput(() => commandsIn(this.#context.readConfined(path))) ?? [],
        ),
    };
  }
}

/** A template may have been pasted from a render, with the comment. */
function isTemplate(path: string): boolean {
  return [...upFrom(dirname(path))].some(
    (folder) => isInside(join(folder, 'templates'), path) && isChart(folder),
  );
}

function commandsIn({ name, text }: SourceFile): Renderers['commands'] {
  const commandOf = (code: string) => ({ file: name, words: new Set(code.match(/[\w.-]+/g)) });
  if (KPT_RENDER.test(text)) return [commandOf(text)];
  if (!text.includes('template')) return [];
  return text
    .replaceAll(/\\\r?\n/g, ' ')
    .split('\n')
    .filter(
      (line) =>
        !/^\s*#/.test(line) && /\bhelm\W* template\b/i.test(line) && WRITES_OUTPUT.test(line),
    )
    .map(commandOf);
}
