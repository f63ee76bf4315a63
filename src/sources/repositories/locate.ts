import { dirname, join, resolve } from 'node:path';
import type { Field } from '../../base/field.ts';
import { statOf } from '../../base/paths.ts';
import { redactAddress } from '../../base/redaction/addresses.ts';
import { locationOf } from '../../base/source-file.ts';
import { Unseen } from '../../base/unseen.ts';
import type { LoadContext } from '../context.ts';

const ELSEWHERE = new Unseen(
  'release-not-followed',
  'Sources that lie elsewhere; fetch them with --allow-remote, or name a checkout with --source URL=DIR',
);

export interface GitSource {
  /** It is undefined for the repository that the deploying object itself is in. */
  readonly url: string | undefined;
  readonly revision?: string | undefined;
  /** The paths that are wanted from it. They tell whether an unknown URL means this repository. */
  readonly paths: readonly string[];
  readonly declaredAt: Field;
}

export interface ChartSource {
  /** A chart repository, by HTTP or with `oci://`. The chart's name is no part of it. */
  readonly url: string;
  readonly name: string;
  /** A version or a range. Without one, the newest is meant. */
  readonly version?: string | undefined;
  readonly declaredAt: Field;
}

/** Returns the top folder of a git repository's checkout. */
export async function locateRepository(
  source: GitSource,
  context: LoadContext,
): Promise<string | Unseen> {
  const { url, paths, declaredAt } = source;
  const top = context.boundaryOf(
    dirname(resolve(context.options.cwd, declaredAt.locate().file.name)),
  );
  if (url === undefined || paths.every((path) => statOf(join(top, path)))) return top;
  return ELSEWHERE.about(redactAddress(url), locationOf(declaredAt.locate()));
}

/** Returns the folder that holds a chart's Chart.yaml. */
export async function locateChart(
  source: ChartSource,
  _context: LoadContext,
): Promise<string | Unseen> {
  return ELSEWHERE.about(redactAddress(source.url), locationOf(source.declaredAt.locate()));
}
