import { posix } from 'node:path';
import { compareText, groupBy } from '../../base/collections.ts';
import { sha256Of } from '../../base/digest.ts';
import type { Finding } from '../../check/result.ts';

/**
 * Names each finding by what it says and not by where it is, so lines and files can move.
 * Findings that say the same, as in two copies of a manifest, are numbered in path order.
 */
export function fingerprintsOf(findings: readonly Finding[]): Map<Finding, string> {
  return new Map(
    [...groupBy(findings, digestOf)].flatMap(([digest, twins]) =>
      twins.toSorted(compareTwins).map((twin, index) => [twin, `${digest}:${index + 1}`] as const),
    ),
  );
}

function digestOf(finding: Finding): string {
  const { rule, repository, object, message, related } = finding;
  const files = [finding, ...related].map(({ location }) => location.file);
  const names = [...files, ...files.map((file) => posix.basename(file))];
  const withoutFiles = (text: string) =>
    text
      .split(' ')
      .filter((word) => !names.includes(word.replace(/(:\d+)?[.,;:]?$/, '')))
      .join(' ');
  // The message tells an object's containers apart. Its numbers may change while the fault stays.
  const gist = withoutFiles(message).replaceAll(/(?<=^|\s)\d+(\.\d+)?/g, '0');
  const identity = [
    rule,
    repository,
    object.kind,
    object.namespace,
    withoutFiles(object.name),
    gist,
  ];
  return sha256Of(identity).toString('hex').slice(0, 32);
}

function compareTwins(a: Finding, b: Finding): number {
  return (
    compareText(a.message, b.message) ||
    compareText(a.excerpt?.text.trim() ?? '', b.excerpt?.text.trim() ?? '') ||
    compareText(a.location.file, b.location.file) ||
    (a.location.line ?? 0) - (b.location.line ?? 0)
  );
}
