import { posix } from 'node:path';
import { getOrCreate } from '../../../base/collections.ts';
import { type Field, formatPath, type SourceValue } from '../../../base/field.ts';
import type { ChartTemplates, TemplateFile } from '../chart-templates.ts';
import type { ChartDefaults } from './chart-defaults.ts';
import { MergedValues } from './merged-values.ts';
import { type Trace, valuePrintedAt } from './printed-value.ts';
import { pathOfKey, type Setting, settingsIn } from './settings.ts';

/** Where the deploying object writes one of the release's `set` or `--set-string` entries. */
export interface Assignment {
  /** The key as `--set` writes it, such as `pdb.minAvailable`. */
  readonly key: string;
  /** The field that holds the value. */
  readonly at: Field;
}

interface GivenValues {
  readonly values: readonly (string | Field)[];
  readonly set: readonly string[];
  readonly flags?: readonly string[];
  readonly assignments?: readonly Assignment[];
  readonly ignoresDefaults?: boolean;
  readonly inlineValues?: Field | undefined;
  readonly postRenderers?: Field;
  readonly releaseName?: string | undefined;
}

/** Leads from the fields that a release rendered to its values. It reads nothing until it is asked. */
export class ReleaseValues {
  readonly #byScope = new Map<string, MergedValues>();

  constructor(
    readonly given: GivenValues,
    readonly chart: {
      readonly defaults: ChartDefaults;
      readonly templates: ChartTemplates;
    },
  ) {}

  /** @param source A template's path in its `# Source:` comment. */
  seenBy(source: string): MergedValues {
    const scope = scopeOf(source);
    return getOrCreate(this.#byScope, scope.join('/'), () => this.#merge(scope));
  }

  /** Returns the templates that a trace does not enter: helpers, and the traced one itself if it lies in an archive. */
  unfollowedBy({ file }: Pick<Trace, 'file'>, source: string): TemplateFile[] {
    return this.chart.templates.files.filter(
      ({ name }) => name.startsWith('_') || (file.text === '' && name === posix.basename(source)),
    );
  }

  /** Returns where the deploying object writes a `--set`, unless that is the user's own. */
  assignmentOf({ path, text }: Setting): Assignment | undefined {
    return this.given.assignments?.findLast(
      (each) =>
        formatPath(pathOfKey(each.key)) === formatPath(path) && String(each.at.value) === text,
    );
  }

  behind(field: Field, trace: Trace, source: string): SourceValue | undefined {
    const merged = () => this.seenBy(source);
    const value = valuePrintedAt(field, trace, merged, () => this.unfollowedBy(trace, source));
    if (!value) return undefined;
    const key = formatPath(value.path);
    const setting = merged().settingOf(value);
    if (!setting) {
      const writer = merged().writerOf(value);
      return writer && { key, at: writer.field, isDefault: writer.isDefault };
    }
    return { key, at: this.assignmentOf(setting)?.at, isDefault: false };
  }

  #merge(scope: readonly string[]): MergedValues {
    const { values, set, flags = [], ignoresDefaults } = this.given;
    const { defaults } = this.chart;
    const lower = defaults
      .layersFor(scope)
      .filter((each) => !ignoresDefaults || each.scope.length > 0);
    return new MergedValues(
      scope,
      [...lower, ...values.flatMap((each) => defaults.layerOf(each))],
      settingsIn(set, flags),
    );
  }
}

/** Returns the aliases in a path such as `all/charts/shop/templates/web.yaml`. */
function scopeOf(source: string): string[] {
  const parts = source.split('/');
  const scope = [];
  for (let at = 1; parts[at] === 'charts'; at += 2) scope.push(parts[at + 1] ?? '');
  return scope;
}
