// The application's own code that every request passes before its route, and so each probe too.
import type { Cause } from '../health.ts';
import { checkOf } from '../health/routes.ts';
import { type Dialect, trace } from '../health/trace.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { calledNameOf, lastNameOf, stringsIn } from './calls.ts';
import type { Modules } from './modules.ts';
import type { Referent } from './names.ts';
import { nodesIn, type PythonSource } from './source.ts';

/** What a middleware reads of a request in order to let a probe through, or to answer it. */
const TELLS_REQUESTS_APART = /^(path(_info)?|get_full_path|url|endpoint|scope|resolver_match)$/;
const MAY_ANSWER_PROBES = /health|probe|ping|live|heartbeat|dockerflow/i;
const DJANGO_HOOKS = ['__call__', 'process_request', 'process_view'];
const APPLICATION = /^(flask\.Flask|fastapi\.FastAPI)$/;
const HOOK = /^(flask\.Flask\(\)\.before_request|fastapi\.FastAPI\(\)\.middleware)$/;

/** Returns the services that middleware asks for every request, whatever its path and headers. */
export function dependenciesOfMiddleware(
  source: PythonSource,
  modules: Modules,
  dialect: Dialect,
): readonly Cause[] {
  const unconditional: Dialect = {
    ...dialect,
    // A decorator may keep the answer, as `lru_cache` does.
    calleesOf: (call) =>
      dialect.calleesOf(call).filter(({ parent }) => parent?.type !== 'decorated_definition'),
    skips: (node) => isOptional(node) || dialect.skips?.(node) === true,
  };
  const hooks = [...djangoHooksOf(source, modules, dialect), ...decoratedHooksOf(source, dialect)];
  return hooks.flatMap(
    (hook) =>
      checkOf(trace([hook], unconditional).filter(({ guards }) => guards.length === 0))
        .dependencies,
  );
}

function isOptional(node: SyntaxNode): boolean {
  const { parent, field } = node;
  if (parent?.type === 'conditional_expression') return node !== parent.children[1];
  if (parent?.type === 'boolean_operator') return field === 'right';
  return node.type === 'except_clause' || (parent?.type === 'for_statement' && field === 'body');
}

function mayExemptProbes(hook: SyntaxNode, dialect: Dialect): boolean {
  const called = trace([hook], dialect).flatMap((step) =>
    step.type === 'call' ? dialect.calleesOf(step.node) : [],
  );
  return [hook, ...called].some(
    (code) =>
      code.find(['attribute']).some((each) => TELLS_REQUESTS_APART.test(lastNameOf(each))) ||
      stringsIn(code).includes('PATH_INFO'),
  );
}

/** Django runs `MIDDLEWARE` in order, so nothing counts from the first one that may answer a probe. */
function djangoHooksOf(source: PythonSource, modules: Modules, dialect: Dialect): SyntaxNode[] {
  const lists = nodesIn(source, 'assignment', 'augmented_assignment').filter(
    (each) => each.child('left')?.text === 'MIDDLEWARE',
  );
  const isChanged = source.calls.some((call) =>
    call.child('function')?.text.startsWith('MIDDLEWARE.'),
  );
  const [list] = lists;
  if (!list || lists.length > 1 || isChanged || usesOnlySqlite(source)) return [];
  const hooks: SyntaxNode[] = [];
  for (const name of stringsIn(list.child('right'))) {
    const dot = name.lastIndexOf('.');
    const root = modules.named(name.slice(0, dot))?.root;
    const referent = root && source.names.inScope(root, name.slice(dot + 1));
    const own = hooksOfMiddleware(referent, source);
    if (MAY_ANSWER_PROBES.test(name) || own.some((each) => mayExemptProbes(each, dialect))) break;
    hooks.push(...own);
  }
  return hooks;
}

/** Django's middleware is a class with hooks, or a function that returns one of its inner functions. */
function hooksOfMiddleware(
  middleware: Referent | undefined,
  { names }: PythonSource,
): SyntaxNode[] {
  if (middleware?.type === 'function')
    return middleware.node
      .find(['function_definition', 'lambda'])
      .filter((each) => each !== middleware.node);
  if (middleware?.type !== 'class') return [];
  return DJANGO_HOOKS.flatMap((name) => {
    const hook = names.inScope(middleware.node, name);
    return hook?.type === 'function' ? hook.node : [];
  });
}

function usesOnlySqlite(source: PythonSource): boolean {
  const engines = nodesIn(source, 'string_content').filter(({ text }) =>
    text.startsWith('django.db.backends.'),
  );
  return engines.length > 0 && engines.every(({ text }) => text.endsWith('sqlite3'));
}

/** With several applications, the source seldom says which of them gets the probe. */
function decoratedHooksOf(source: PythonSource, dialect: Dialect): SyntaxNode[] {
  const { names, calls } = source;
  const hooks = nodesIn(source, 'decorator').flatMap(({ children: [written], parent }) => {
    const isCall = written?.type === 'call';
    const name = isCall ? calledNameOf(written) : lastNameOf(written);
    if (name !== 'before_request' && name !== 'middleware') return [];
    const origin = isCall ? names.calleeOf(written) : names.externalOf(written);
    return HOOK.test(origin) ? (parent?.child('definition') ?? []) : [];
  });
  if (hooks.length === 0 || hooks.some((each) => mayExemptProbes(each, dialect))) return [];
  return calls.filter((call) => APPLICATION.test(names.calleeOf(call))).length === 1 ? hooks : [];
}
