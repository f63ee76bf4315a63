import { count } from '../base/words.ts';
import type { MigrationResult, MigrationStep } from '../migrate/result.ts';
import { paragraphs, printable, type Style, type Terminal } from './terminal.ts';

/** Lists the steps with their commands, and then the warnings and refusals. */
export function formatMigrationPlan(result: MigrationResult, terminal: Terminal): string {
  const { method, context, steps, refusals, warnings } = result;
  const heading = `${titleOf(result)}, ${method.replaceAll('-', ' ')}, in the context ${context}`;
  const notes = (name: string, style: Style, texts: readonly string[]) =>
    texts.flatMap((text) => {
      const [first = '', ...rest] = terminal.wrap(text, `${name}  `, ' '.repeat(name.length + 2));
      return [first.replace(name, terminal.paint(style, name)), ...rest];
    });
  return paragraphs([
    terminal.wrapStyled('bold', heading),
    ...steps.map((step, index) => stepLines(step, index + 1, terminal)),
    notes('warning', 'yellow', warnings),
    notes('refused', 'red', refusals),
  ]);
}

export function formatMigrationOutcome(result: MigrationResult, terminal: Terminal): string {
  return paragraphs([terminal.wrap(outcomeOf(result))]);
}

function outcomeOf(result: MigrationResult): string {
  const { outcome, steps, reason = '' } = result;
  switch (outcome) {
    case 'planned':
      return `Nothing was changed. --apply takes ${steps.length === 1 ? 'this step' : `these ${count(steps.length, 'step')}`}.`;
    case 'refused':
      return 'Nothing was changed.';
    case 'nothing-to-do':
      return `${titleOf(result)} is already as asked.`;
    case 'stopped':
      return `${reason} The migration stands at step ${steps.findIndex(({ status }) => status === 'begun') + 1} of ${steps.length}. --apply resumes it, and --rollback undoes it.`;
    case 'migrated':
      return `Migrated ${titleOf(result)}.`;
    case 'rolled-back':
      return `Rolled back: ${titleOf(result)} is as it was.`;
  }
}

function titleOf({ workload: { kind, namespace, name } }: MigrationResult): string {
  return `${kind} ${namespace}/${name}`;
}

/** Commands stay on one line, so that they can be copied. */
function stepLines(
  { title, status, commands, verifies, undo }: MigrationStep,
  number: number,
  terminal: Terminal,
): string[] {
  const lead = `${number}. `;
  const heading = status === 'to-do' ? title : `${title} (${status})`;
  const label = (name: string) => terminal.paint('dim', `   ${name.padEnd(8)}`);
  const indent = ' '.repeat(11);
  return [
    ...terminal.wrapStyled('bold', heading, lead, ' '.repeat(lead.length)),
    ...commands.map((command) => `${label('run')}${printable(command)}`),
    ...verifies.flatMap((text) =>
      terminal
        .wrap(text, indent)
        .map((line, at) => (at === 0 ? `${label('verify')}${line.trimStart()}` : line)),
    ),
    ...undo.map((command) => `${label('back')}${printable(command)}`),
  ];
}
