import { Unseen } from '../../base/unseen.ts';
import type { Image } from '../../container/image.ts';
import { argumentsOf, type Launch, programOf } from '../../container/launch.ts';
import type { ServerFacts, ShutdownFault } from '../server.ts';
import { parserFor } from '../syntax/parser.ts';
import { unlessNestedTooDeeply } from '../unseen-source.ts';
import { buildOf } from './build/find.ts';
import { connectionsIn } from './connections.ts';
import { keepAliveOf } from './keep-alive.ts';
import { serverCallsIn } from './servers.ts';
import { shutdownOf } from './shutdown.ts';
import { GoProgram } from './source/program.ts';
import { type GoSource, sourceOf } from './source/source.ts';

export async function readGo(
  launch: Launch,
  image: Image,
  signal: string,
): Promise<ServerFacts | Unseen> {
  const name = programOf(launch);
  const build = buildOf(launch, image);
  if (!build) return { shutdown: { faults: [goRunFault(launch)] }, pools: [] };
  const program = new GoProgram(build, await parserFor('go'));
  const { main } = program;
  if (!main) return new Unseen('unreadable', `the Go source of ${name} was not found`);
  return unlessNestedTooDeeply(name, () =>
    factsOf(sourceOf(program, main, argumentsOf(launch)), signal),
  );
}

function factsOf(source: GoSource, signal: string): ServerFacts | Unseen {
  const serverCalls = serverCallsIn(source);
  const shutdown = shutdownOf(source, serverCalls, signal);
  if (shutdown instanceof Unseen) return shutdown;
  const serving = [...serverCalls.values()].filter(({ effect }) => effect === 'serves');
  return {
    shutdown,
    pools: [],
    ...connectionsIn(source, serving),
    keepAliveSeconds: keepAliveOf(source, serving),
    speaksHttpOn: (_port, isOnlyPort) => isOnlyPort && shutdown.handler?.speaksHttp === true,
  };
}

function goRunFault({ at }: Launch): ShutdownFault {
  return {
    type: 'cuts-work',
    outcome: 'its program is killed in the middle of its work, whatever its own handler does',
    at,
    label: '`go run` does not pass the signal on',
    help: 'compile with `go build` in the Dockerfile, and start the binary itself',
  };
}
