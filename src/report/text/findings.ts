import { concatenated, groupBy } from '../../base/collections.ts';
import type { Finding } from '../../check/result.ts';
import { SEVERITIES } from '../../rules/rule.ts';
import { formatLocation, printable, type Terminal } from '../terminal.ts';
import { findingLines, SEVERITY_STYLES } from './finding.ts';

/** Past this a fault is one that was copied, and where it is matters more than hearing it again. */
const MOST_OF_A_RULE_IN_FULL = 50;

/** A block for each finding with its copies in other files, and then a list of those that are left. */
export function findingBlocks(findings: readonly Finding[], terminal: Terminal): string[][] {
  const alike = concatenated(
    // By the message first, which seldom repeats and is much the shorter.
    [...groupBy(findings, ({ message }) => message).values()].map((group) =>
      group.length === 1
        ? [group]
        : [
            ...groupBy(
              group,
              ({ rule, severity, detail }) => `${rule} ${severity} ${detail}`,
            ).values(),
          ],
    ),
  );
  const rankOf = ([first]: readonly Finding[]) => SEVERITIES.indexOf(first?.severity ?? 'advice');
  const blocks: string[][] = [];
  const tallies = new Map<string, { inFull: number; rest: Finding[] }>();
  for (const [first, ...copies] of alike.toSorted((a, b) => rankOf(a) - rankOf(b))) {
    if (!first) continue;
    const key = `${first.severity} ${first.rule}`;
    const tally = tallies.get(key) ?? { inFull: 0, rest: [] };
    tallies.set(key, tally);
    if (tally.inFull++ < MOST_OF_A_RULE_IN_FULL) blocks.push(findingLines(first, copies, terminal));
    else for (const each of [first, ...copies]) tally.rest.push(each);
  }
  return [...blocks, ...[...tallies.values()].map(({ rest }) => briefLines(rest, terminal))];
}

function briefLines(findings: readonly Finding[], terminal: Terminal): string[] {
  const [first] = findings;
  if (!first) return [];
  const { severity, operation, rule } = first;
  const level = terminal.paint('bold', terminal.paint(SEVERITY_STYLES[severity], severity));
  return [
    `${level}  ${operation}  ${terminal.paint('dim', rule)}, ${findings.length} more`,
    ...findings.map(
      ({ location, message }) => `  ${formatLocation(location)}  ${printable(message)}`,
    ),
  ];
}
