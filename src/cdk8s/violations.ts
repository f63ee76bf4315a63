import type { Problem } from '../base/problem.ts';
import type { Finding } from '../check/result.ts';
import { formatLocation } from '../report/terminal.ts';
import type { Violation } from './validation-context.ts';

/** Indents a further line to match how cdk8s prints a recommendation. */
const NEW_LINE = '\n    ';

export function violationOfFinding(finding: Finding): Violation {
  const { rule, severity, operation, message, detail, object, location, label } = finding;
  // cdk8s counts each location as an occurrence, so the related ones go into the text.
  const related = finding.related.map(
    (each) => `${formatLocation(each.location)}: ${each.message}`,
  );
  return {
    ruleName: rule,
    recommendation: [`[${severity}, ${operation}] ${message}`, detail ?? [], related]
      .flat()
      .join(NEW_LINE),
    fix: finding.help,
    violatingResources: [
      {
        resourceName: object.name,
        manifestPath: location.file,
        locations: [`${formatLocation(location)} (${object.kind}): ${label}`],
      },
    ],
  };
}

export function violationOfProblem({ message, location }: Problem): Violation {
  return {
    ruleName: 'not-checked',
    recommendation: message,
    fix: 'Correct this and synthesize again: what could not be checked does not pass.',
    violatingResources: location
      ? [
          {
            resourceName: 'N/A',
            manifestPath: location.file,
            locations: [formatLocation(location)],
          },
        ]
      : [],
  };
}
