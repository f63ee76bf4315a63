import type { Cause, HealthCheck } from '../health.ts';
import { checkOf, isSamePath } from '../health/routes.ts';
import { stringsUnder } from '../health/shapes.ts';
import { type Dialect, trace } from '../health/trace.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import type { Code } from './code.ts';
import { argumentsIn, ASSIGNMENT, CALL, LAMBDAS, nameOf, receiverOf, stringIn } from './syntax.ts';

/** The checks of Entity Framework and of the AspNetCore.HealthChecks packages. */
const PACKAGED: readonly (readonly [method: RegExp, title: string])[] = [
  [/^Add(DbContextCheck|NpgSql|SqlServer|MySql|Oracle)$/, 'the database'],
  [/^AddRedis$/, 'Redis'],
  [/^AddMongoDb$/, 'MongoDB'],
  [/^Add(RabbitMQ|Kafka|AzureServiceBus\w+)$/, 'the message broker'],
  [/^AddElasticsearch$/, 'the search cluster'],
  [/^AddUrlGroup$/, 'another service'],
];

/** Returns what the health checks that are mapped at a path ask. */
export function mappedCheckAt(path: string, code: Code, dialect: Dialect): HealthCheck | undefined {
  const [mapping] = ['MapHealthChecks', 'UseHealthChecks']
    .flatMap((name) => code.calls(name))
    .filter((call) => {
      const [first] = argumentsIn(call);
      const own = first && stringIn(code.valueOf(first));
      return own !== undefined && isSamePath(own, path);
    });
  if (!mapping) return undefined;
  const given = argumentsIn(mapping)[1];
  const options = given && code.valueOf(given);
  const settings = options?.find([ASSIGNMENT]) ?? [];
  const predicate = settings
    .find((each) => nameOf(each.child('left')) === 'Predicate')
    ?.child('right');
  const staysOk = settings.some(({ text }) =>
    /^\[HealthStatus\.Unhealthy\]\s*=\s*\S*200/.test(text),
  );
  if (staysOk || (options && !options.type.endsWith('object_creation_expression')))
    return { isServed: true, dependencies: [] };
  const dependencies = registrationsIn(code)
    .filter((call) => !argumentsIn(call).some(({ text }) => text === 'HealthStatus.Degraded'))
    .filter(
      (call) =>
        !predicate ||
        selects(
          predicate.child('body'),
          argumentsIn(call).flatMap((each) => stringsUnder(code.valueOf(each))),
        ),
    )
    .flatMap((call) => askedBy(call, code, dialect));
  return { isServed: true, dependencies };
}

/** Returns the calls that are chained to `AddHealthChecks()`, or made on a variable that holds it. */
function registrationsIn(code: Code): SyntaxNode[] {
  const isOnBuilder = (call: SyntaxNode): boolean => {
    const written = receiverOf(call);
    const receiver = written && code.valueOf(written);
    return (
      receiver?.type === CALL &&
      receiver !== call &&
      (nameOf(receiver) === 'AddHealthChecks' ||
        (receiver.start <= call.start && isOnBuilder(receiver)))
    );
  };
  return code.find('AddHealthChecks', CALL).filter(isOnBuilder);
}

function askedBy(call: SyntaxNode, code: Code, dialect: Dialect): readonly Cause[] {
  const name = call.child('function')?.child('name') ?? call;
  const title = PACKAGED.find(([method]) => method.test(nameOf(call)))?.[1];
  if (title) return [{ title, at: name.at }];
  const type = nameOf(name.find(['type_argument_list'])[0]?.children[0]);
  const own = code
    .find(type, 'method_declaration')
    .filter(
      (each) =>
        nameOf(each) === 'CheckHealthAsync' && nameOf(each.ancestor('class_declaration')) === type,
    );
  const lambdas = argumentsIn(call).filter((each) => LAMBDAS.includes(each.type));
  return checkOf(trace([...own, ...lambdas], dialect)).dependencies;
}

/**
 * Whether a predicate is sure to select a check, or undefined if it cannot be told.
 * @param words The check's name and tags.
 */
function selects(test: SyntaxNode | undefined, words: readonly string[]): boolean | undefined {
  if (!test) return undefined;
  if (test.type === 'boolean_literal') return test.text === 'true';
  if (test.type === 'parenthesized_expression') return selects(test.children[0], words);
  if (test.type === 'prefix_unary_expression') {
    const inner = selects(test.children[0], words);
    return inner === undefined ? undefined : !inner;
  }
  const operator = test.child('operator')?.text;
  if (operator === '||' || operator === '&&') {
    const sides = ['left', 'right'].map((side) => selects(test.child(side), words));
    // One true side decides `||`, and one false side decides `&&`, even if the other is unknown.
    const deciding = operator === '||';
    if (sides.includes(deciding)) return deciding;
    return sides.includes(undefined) ? undefined : !deciding;
  }
  const [wanted] = stringsUnder(test);
  return wanted === undefined ? undefined : words.includes(wanted) !== (operator === '!=');
}
