import { groupBy } from '../base/collections.ts';
import { InputError } from '../base/problem.ts';
import { analyse, type Analysis } from '../check/analyse.ts';
import type { FixSafety } from '../rules/rule.ts';
import { SOURCES } from '../sources/registry.ts';
import type { RunConfig } from '../workspace/options.ts';
import type { Drafts } from './batch.ts';
import {
  type Counterparts,
  counterpartsAmong,
  mayHaveCopies,
  withoutPlainRenders,
} from './copies.ts';
import { FixableFiles } from './files.ts';
import { FixLoop, type FixOutcome, type Selection } from './fix-loop.ts';
import { type Analysed, IndexedAnalysis, type TrackedFinding } from './indexed-analysis.ts';
import { OtherEnvironments } from './other-environments.ts';
import { goneAmong, idOf, shownAmong, type ShownFinding } from './shown-findings.ts';

type State = Analysis & Analysed;

export interface FixTally {
  /** The findings that have a fix and are gone from every unit, each with the kind of run that it takes. */
  readonly counted: ReadonlyMap<ShownFinding, FixSafety>;
  /** The number of findings that went with those, or that only a fix brought to light. */
  readonly others: number;
}

/** One run of `fix`, in memory. What `check` promises and what `fix` counts both come from here. */
export class FixRun {
  private constructor(
    readonly files: FixableFiles,
    private readonly loop: FixLoop<State>,
    private readonly first: readonly TrackedFinding[],
    private readonly counterparts: Counterparts,
  ) {}

  /**
   * @param analysed What `check` found with the same config, which may save an analysis.
   * @throws InputError
   */
  static async start(config: RunConfig, analysed?: Analysis): Promise<FixRun> {
    const hasSameUnits = analysed !== undefined && !mayHaveCopies(analysed);
    const { load } = hasSameUnits ? config : withoutPlainRenders(config);
    const own = {
      ...config,
      // Advice is always checked, since a fix must not trigger advice that would undo it.
      wantsAdvice: true,
      load: { ...load, secondRelease: false, renders: new Map(load.renders) },
    };
    const files = new FixableFiles(own);
    const { environment } = config;
    const analyseAll = async (drafts: Drafts) =>
      stateOf(await analyse({ ...files.configWith(drafts), environment: undefined }));
    const host = {
      analyse: async (drafts: Drafts) => stateOf(await analyse(files.configWith(drafts))),
      filesWith: (drafts: Drafts) => files.filesWith(drafts),
      editors: await Promise.all(SOURCES.flatMap((source) => source.loadEditor?.() ?? [])),
      otherEnvironments:
        environment === undefined ? undefined : new OtherEnvironments(environment, analyseAll),
    };
    const isReusable = hasSameUnits && analysed.config.wantsAdvice;
    const first = new IndexedAnalysis(
      isReusable ? stateOf(analysed) : await host.analyse(new Map()),
    );
    const checked = mayHaveCopies(first.analysis)
      ? new IndexedAnalysis(stateOf(analysed ?? (await analyse(withoutPlainRenders(own))))).findings
      : undefined;
    const counterparts = checked ? counterpartsAmong(checked, first.findings) : new Map();
    return new FixRun(files, new FixLoop(host, first), first.findings, counterparts);
  }

  get outcome(): FixOutcome<State> {
    return this.loop;
  }

  /** Returns the ids by which `check` may call a finding. */
  idsOf(members: ShownFinding): Set<string> {
    return new Set(members.map((each) => idOf(this.counterparts.get(each) ?? each)));
  }

  /**
   * Selects the findings with these ids, in every unit that shares them, unless there are no ids.
   * @throws InputError
   */
  named(ids: readonly string[]): Selection | undefined {
    if (ids.length === 0) return undefined;
    const shown = this.#shownAmong(this.first).map((members) => ({
      members,
      ids: this.idsOf(members),
    }));
    const all = ids.flatMap((id) => {
      const found = shown.flatMap((each) => (each.ids.has(id) ? each.members.map(idOf) : []));
      if (found.length > 0) return found;
      throw new InputError(
        `No finding has the id "${id}". It may be mended already. If not, run this in the folder where check ran, with the same paths and options.`,
      );
    });
    const wanted = new Set(all);
    return (finding) => wanted.has(idOf(finding));
  }

  /** The safe fixes come first, so a run with the unsafe ones does all that a run without them does. */
  async fix(isAskedFor: Selection, withUnsafe: boolean): Promise<FixTally> {
    const shown = this.#shownAmong(this.first.filter(isAskedFor));
    const counted = new Map<ShownFinding, FixSafety>();
    let mended: ShownFinding[] = [];
    for (const kind of withUnsafe ? (['safe', 'unsafe'] as const) : (['safe'] as const)) {
      const isAllowed = ({ safety }: TrackedFinding) => safety === 'safe' || safety === kind;
      // Without a fix of this kind, the loop would only try again what has been refused.
      if (this.loop.latest.findings.some((each) => each.safety === kind && isAskedFor(each)))
        await this.loop.fixAll((finding) => isAllowed(finding) && isAskedFor(finding));
      const gone = goneAmong(this.first, this.loop.latest.findings);
      mended = shown.filter((members) => members.every((each) => gone.has(each)));
      for (const members of mended)
        if (isAllowed(members[0]) && !counted.has(members)) counted.set(members, kind);
    }
    const known = new Set(this.first.map(({ identity }) => identity));
    const uncovered = this.loop.applied.filter(({ findings }) =>
      findings.every(({ identity }) => !known.has(identity)),
    );
    const along = mended.filter((members) => !counted.has(members));
    return { counted, others: along.length + uncovered.length };
  }

  /** Groups findings as `check` shows them, so the copies of a manifest count once. */
  #shownAmong(findings: readonly TrackedFinding[]): ShownFinding[] {
    const byCounterpart = groupBy(
      shownAmong(findings),
      ([first]) => this.counterparts.get(first) ?? first,
    );
    return [...byCounterpart.values()].flatMap(([first, ...copies]) =>
      first ? [[...first, ...copies.flat()] as const] : [],
    );
  }
}

function stateOf(analysis: Analysis): State {
  return {
    ...analysis,
    problems: [...analysis.workspace.problems, ...analysis.inspection.problems],
  };
}
