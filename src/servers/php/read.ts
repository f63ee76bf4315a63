import { posix } from 'node:path';
import { Unseen } from '../../base/unseen.ts';
import { resolvePath } from '../../container/files.ts';
import type { Launch } from '../../container/launch.ts';
import type { ServerFacts } from '../server.ts';
import type { SignalHandler } from '../signal-handler.ts';
import { type Parse, parserFor } from '../syntax/parser.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { unknownReactionTo } from '../unseen-source.ts';
import { scriptOf } from './script.ts';

const CALLS = ['function_call_expression', 'member_call_expression', 'scoped_call_expression'];
const INCLUDES = ['require', 'require_once', 'include', 'include_once'].map(
  (each) => `${each}_expression`,
);
const LOOPS = ['while_statement', 'do_statement', 'for_statement'];
const LOGS = /^(echo\b|print|error_log\(|fwrite\(STD)/;

/** Reads what a script that PHP's command line runs does on a signal, such as "TERM". */
export async function readPhp(launch: Launch, signal: string): Promise<ServerFacts | Unseen> {
  const { roots, isWhole } = sourceOf(launch, await parserFor('php'));
  const calls = roots.flatMap((root) => root.find(CALLS));
  const callsOf = (name: RegExp) => calls.filter((call) => name.test(nameOf(call)));
  const [listening] = callsOf(/^(listen|socket_listen|stream_socket_server)$/);
  const start = listening ?? roots[0]?.find(LOOPS).find(isEndless);
  const takers = callsOf(/^(pcntl_sig(nal|waitinfo|timedwait)|addSignal|onSignal|signal)$/).filter(
    (call) => {
      const named = argumentsOf(call)[0]?.text.replace(/^\\/, '') ?? '';
      return named === `SIG${signal}` || !/^SIG[A-Z\d]+$/.test(named);
    },
  );
  const handlerWith = (at: SyntaxNode, known: Partial<SignalHandler>): ServerFacts => ({
    shutdown: {
      handler: {
        at: at.at,
        listens: listening !== undefined,
        speaksHttp: false,
        takesJobs: !listening && start !== undefined,
        isHandled: false,
        ignoresAt: undefined,
        exitsAt: undefined,
        closesAt: undefined,
        retiresConnections: false,
        hasDeadline: false,
        help: listening
          ? 'close the socket, and exit only once the requests in flight are answered'
          : 'set a flag in a `pcntl_signal` handler, with `pcntl_async_signals(true)`, and leave the loop once the job is done',
        ...known,
      },
    },
    pools: [],
  });
  const unclear = unknownReactionTo(signal);
  const [taker, rival] = takers;
  if (!taker) return isWhole && start ? handlerWith(start, {}) : unclear;

  const [named, callback] = argumentsOf(taker);
  const steps = callback && stepsOf(callback, roots);
  if (
    rival ||
    !steps ||
    !named?.text.endsWith(`SIG${signal}`) ||
    taker.ancestor('function_definition', 'method_declaration')
  )
    return unclear;
  // PHP only queues a signal, until the script asks for it or has turned on one of these two.
  const isDispatched =
    nameOf(taker) !== 'pcntl_signal' ||
    callsOf(/^pcntl_(async_signals|signal_dispatch)$/).length > 0 ||
    roots.some((root) =>
      root.find(['declare_directive']).some(({ text }) => text.startsWith('ticks')),
    );
  if (!isDispatched)
    return isWhole ? handlerWith(start ?? taker, { ignoresAt: taker.at }) : unclear;
  const [first] = steps;
  if (first && /^(exit|die)\b/.test(first.text))
    return start ? handlerWith(start, { isHandled: true, exitsAt: first.at }) : unclear;
  const flags = steps.map(({ text }) => /^(\$\w+)\s*=\s*(true|false);$/.exec(text)?.[1]);
  const loop = roots[0]?.find(LOOPS).find((each) =>
    each
      .child('condition')
      ?.find(['variable_name'])
      .some(({ text }) => flags.includes(text)),
  );
  // A closure changes a copy of a variable, unless it takes that by reference.
  const isShared = /&\s*\$|\bglobal\b/.test(functionOf(callback, roots)?.text ?? '');
  return loop && isShared && !flags.includes(undefined) && !listening
    ? handlerWith(loop, { isHandled: true, takesJobs: true })
    : unclear;
}

/** Parses a script and the files that it includes. Composer's autoloader is never among them. */
function sourceOf(launch: Launch, parse: Parse): { roots: SyntaxNode[]; isWhole: boolean } {
  const roots: SyntaxNode[] = [];
  const paths = new Set([scriptOf(launch) ?? '']);
  let isWhole = true;
  for (const path of paths) {
    const text = path.includes('/vendor/') ? undefined : launch.files.read(path);
    const tree = text && parse(text);
    if (!tree || tree.hasErrors || tree.root.text.includes('spl_autoload_register'))
      isWhole = false;
    if (!tree) continue;
    roots.push(tree.root);
    for (const include of tree.root.find(INCLUDES)) {
      const name = /^\(?(?:__DIR__\s*\.\s*['"]\/|['"])([^'"$]+)['"]\)?$/.exec(
        include.children[0]?.text ?? '',
      )?.[1];
      if (name) paths.add(resolvePath(posix.dirname(path), name));
      else isWhole = false;
    }
  }
  return { roots, isWhole };
}

/** Returns a closure, or the function that a string names. */
function functionOf(callback: SyntaxNode, roots: readonly SyntaxNode[]): SyntaxNode | undefined {
  if (callback.child('body')) return callback;
  return roots
    .flatMap((root) => root.find(['function_definition']))
    .find((each) => each.child('name')?.text === callback.text.slice(1, -1));
}

/** Returns the statements of a callback, without those that only log or declare. */
function stepsOf(callback: SyntaxNode, roots: readonly SyntaxNode[]): SyntaxNode[] | undefined {
  const body = functionOf(callback, roots)?.child('body');
  const statements = body?.type === 'compound_statement' ? body.children : body && [body];
  return statements?.filter(({ type, text }) => type !== 'global_declaration' && !LOGS.test(text));
}

function isEndless(loop: SyntaxNode): boolean {
  const isAlwaysTrue = /^(\(\s*(true|1)\s*\))?$/i.test(loop.child('condition')?.text ?? '');
  return isAlwaysTrue && loop.find(['break_statement', 'return_statement']).length === 0;
}

function nameOf(call: SyntaxNode): string {
  return (call.child('function') ?? call.child('name'))?.text.replace(/^\\/, '') ?? '';
}

function argumentsOf(call: SyntaxNode): SyntaxNode[] {
  return (call.child('arguments')?.children ?? []).flatMap(({ children }) => children.slice(-1));
}
