import { OPERATIONS, type Rule } from '../rules/rule.ts';
import type { Terminal } from './terminal.ts';

const EXAMPLE_NOTE =
  'Examples show only the fields that matter. Lines marked - fire the rule, and lines marked + are what to write instead.';

/** Returns the first sentence of the rule's description. */
export function ruleSummaryOf({ what }: Rule): string {
  return what.split(/(?<=\.) (?=[A-Z])/)[0] ?? what;
}

function fixOf({ fix }: Rule): string {
  if (!fix.safety) return fix.note;
  return `${fix.safety === 'safe' ? 'Safe' : 'Has side effects'}. ${fix.note}`;
}

function exampleLines({ example }: Rule): string[] {
  return example.split('\n').slice(1);
}

function byOperation(rules: readonly Rule[]): [string, Rule[]][] {
  return OPERATIONS.map((operation) => [
    operation,
    rules.filter((rule) => rule.operation === operation),
  ]);
}

export function formatRuleList(rules: readonly Rule[], terminal: Terminal): string {
  const sections = byOperation(rules).flatMap(([operation, group]) => [
    terminal.paint('bold', operation),
    ...group.flatMap((rule) => [
      `  ${rule.id}  ${terminal.paint('dim', rule.severities.join(', '))}`,
      ...terminal.wrap(ruleSummaryOf(rule), '      '),
    ]),
    '',
  ]);
  return [...sections, '`seatrial explain RULE` says why, with an example.\n'].join('\n');
}

export function formatExplanation(rule: Rule, terminal: Terminal): string {
  const section = (title: string, lines: string[]) => ['', ...terminal.section(title, lines)];
  const diff = exampleLines(rule).map((line) =>
    line.startsWith(' ')
      ? `  ${line}`
      : `  ${terminal.paint(line.startsWith('-') ? 'red' : 'green', line)}`,
  );
  return [
    `${terminal.paint('bold', rule.id)}  ${rule.operation}  ${rule.severities.join(', ')}`,
    ...section('What', terminal.wrap(rule.what, '  ')),
    ...section('Why', terminal.wrap(rule.why, '  ')),
    ...section('Example (- fires, + instead; only the fields that matter)', diff),
    ...section('Fix', terminal.wrap(fixOf(rule), '  ')),
    '',
  ].join('\n');
}

/** Generates the page docs/rules.md. */
export function formatRuleReference(rules: readonly Rule[]): string {
  const rows = rules.map(
    (rule) =>
      `| [${rule.id}](#${rule.id}) | ${rule.operation} | ${rule.severities.join(', ')} | ${ruleSummaryOf(rule)} |`,
  );
  const sections = byOperation(rules).flatMap(([operation, group]) => [
    `## ${operation}`,
    ...group.flatMap((rule) => [
      `### ${rule.id}`,
      `${rule.what} (Levels: ${rule.severities.join(', ')}.)`,
      `**Why.** ${rule.why}`,
      ['```diff', ...exampleLines(rule), '```'].join('\n'),
      `**Fix.** ${fixOf(rule)}`,
    ]),
  ]);
  const blocks = [
    '<!-- Generated from src/rules by `npm run generate`. -->',
    '# Rules',
    'An **error** is a proof: the inputs show that the operation fails. A **warning** shows a specific way in which it can fail. **Advice** is good practice, and is hidden until you pass `--advice`. `seatrial explain RULE` prints the same text as this page.',
    `${EXAMPLE_NOTE} Unless they say otherwise, objects are named \`web\` and select or carry the label \`app: web\`.`,
    ['| Rule | Operation | Levels | Fires when |', '|---|---|---|---|', ...rows].join('\n'),
    ...sections,
  ];
  return `${blocks.join('\n\n')}\n`;
}
