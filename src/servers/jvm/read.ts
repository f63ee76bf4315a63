import { posix } from 'node:path';
import { Unseen } from '../../base/unseen.ts';
import type { Image } from '../../container/image.ts';
import { type Launch, programOf } from '../../container/launch.ts';
import { isKnown } from '../../container/text.ts';
import type { ServerFacts, ShutdownFault } from '../server.ts';
import { unknownReactionTo } from '../unseen-source.ts';
import type { JvmApplication } from './application.ts';
import { gradleBuildOf } from './build/gradle.ts';
import { mavenBuildOf } from './build/maven.ts';
import { connectionsIn } from './connections.ts';
import { javaCommandOf } from './flags.ts';
import { projectOf } from './project.ts';
import { isQuarkus, readQuarkus } from './quarkus.ts';
import { readPlain } from './source/read.ts';
import { Sources } from './source/sources.ts';
import { isSpringBoot, readSpringBoot } from './spring/read.ts';

/** The signals on which the JVM runs its shutdown hooks and exits. */
const RUNS_HOOKS = /^(TERM|INT|HUP)$/;

export async function readJvm(
  launch: Launch,
  image: Image,
  signal: string,
): Promise<ServerFacts | Unseen> {
  const command = javaCommandOf(launch);
  const project = projectOf(launch, command, image);
  if (!project) {
    const name = posix.basename((command.jar ?? command.main)?.value ?? programOf(launch));
    const subject = isKnown(name) ? name : 'what java runs';
    return new Unseen('unreadable', `the source of ${subject} was not found`);
  }
  const build = mavenBuildOf(project) ?? gradleBuildOf(project);
  const application = { launch, image, command, project, build, sources: new Sources(project) };
  const ofFramework = await readFramework(application);
  if (ofFramework instanceof Unseen) return ofFramework;
  const facts = { ...ofFramework, ...(await connectionsIn(application)) };
  const fault = signalFaultOf(application, signal);
  if (fault) return { ...facts, shutdown: { faults: [fault] } };
  return RUNS_HOOKS.test(signal) ? facts : unknownReactionTo(signal);
}

async function readFramework(application: JvmApplication): Promise<ServerFacts | Unseen> {
  if (isQuarkus(application)) return readQuarkus(application);
  return isSpringBoot(application) ? readSpringBoot(application) : readPlain(application);
}

function signalFaultOf(
  { command, launch, image }: JvmApplication,
  signal: string,
): ShutdownFault | undefined {
  const reduced = command.flags.find(({ value }) => /^-(Xrs|XX:\+ReduceSignalUsage)$/.test(value));
  if (reduced)
    return {
      type: 'wrong-signal',
      outcome: 'the JVM runs no shutdown hook, and is killed in the middle of its work',
      at: reduced.at,
      label: `keeps the JVM from handling SIG${signal}`,
      help: `remove ${reduced.value}`,
    };
  if (signal !== 'QUIT') return undefined;
  return {
    type: 'wrong-signal',
    outcome: 'the JVM only prints its threads, and is killed when the grace period ends',
    at: (image.stopSignal ?? launch).at,
    label: 'stops it with SIGQUIT',
    help: 'stop it with SIGTERM',
  };
}
