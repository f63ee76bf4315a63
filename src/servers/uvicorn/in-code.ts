import type { Unseen } from '../../base/unseen.ts';
import { argumentOf, receiverOf, spreadsKeywords } from '../python/calls.ts';
import type { PythonSource } from '../python/source.ts';
import type { ServerFacts } from '../server.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { uvicornFacts } from './facts.ts';

/** Reads `uvicorn.run(…)` and `uvicorn.Server(uvicorn.Config(…)).serve()`, which ignore the `UVICORN_` variables. */
export function uvicornInCode(
  call: SyntaxNode,
  source: PythonSource,
  signal: string,
): ServerFacts | Unseen {
  const { names, values } = source;
  const server = names.of(receiverOf(call));
  const settings = names.calleeOf(call).includes('Server')
    ? names.makerOf(argumentOf(names.makerOf(receiverOf(call)), 'config', 0))
    : call;
  const numberFor = (keyword: string) => {
    const given = argumentOf(settings, keyword);
    if (!given) return !settings || spreadsKeywords(settings) ? 'unknown' : undefined;
    const value = values.numberOf(given);
    return value === undefined ? 'unknown' : { value, at: given.at };
  };
  const workers = numberFor('workers') ?? { value: 1, at: call.at };
  const override = server?.type === 'instance' && names.inScope(server.node, 'handle_exit');
  return uvicornFacts(
    {
      at: call.at,
      deadline: numberFor('timeout_graceful_shutdown'),
      keepAlive: numberFor('timeout_keep_alive'),
      processes: workers === 'unknown' ? undefined : workers,
      nameOf: (setting) => setting,
      call,
      ownHandler: override && override.type === 'function' ? override.node : undefined,
    },
    source,
    signal,
  );
}
