import { Command } from 'commander';
import { formatExplanation, formatRuleList } from '../report/explanation.ts';
import { RULE_IDS, RULES } from '../rules/catalogue.ts';
import { InputError } from '../source/problem.ts';
import { didYouMean } from '../source/words.ts';
import { type Io, terminalOf } from './io.ts';

export function explainCommand(io: Io): Command {
  return new Command('explain')
    .description('say what a rule finds, why it matters and how to fix it')
    .argument('[rule]', 'a rule id; without one, list them all')
    .action((id: string | undefined) => {
      const terminal = terminalOf(io.stdout, io);
      const rule = RULES.find((each) => each.id === id);
      if (id !== undefined && !rule) {
        throw new InputError(
          `There is no rule "${id}".${didYouMean(id, RULE_IDS)} \`seatrial explain\` lists them.`,
        );
      }
      io.stdout.write(rule ? formatExplanation(rule, terminal) : formatRuleList(RULES, terminal));
    });
}
