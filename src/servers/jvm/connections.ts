import { isKnown, wholeNumber } from '../../container/text.ts';
import {
  chosenSize,
  databaseAddressIn,
  type DatabasePool,
  defaultSize,
  engineNamedIn,
  type GrpcServer,
} from '../connections.ts';
import type { ServerFacts } from '../server.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import type { JvmApplication } from './application.ts';
import { artifactIn } from './build/build.ts';
import { isQuarkus, quarkusSettingsOf } from './quarkus.ts';
import type { Settings } from './settings/settings.ts';
import { argumentsOfCall, nameOf, numberOf } from './source/calls.ts';
import { isSpringBoot } from './spring/read.ts';
import { springSettingsOf } from './spring/settings.ts';

/** The pools that frameworks make from settings: Hikari, R2DBC's and Agroal. */
const CONFIGURED_POOLS = [
  {
    url: 'spring.datasource.url',
    size: 'spring.datasource.hikari.maximum-pool-size',
    byDefault: 10,
  },
  { url: 'spring.r2dbc.url', size: 'spring.r2dbc.pool.max-size', byDefault: 10 },
  // Quarkus raised this to 50 in its pull request 51169. We do not read its version, so the lesser counts.
  { url: 'quarkus.datasource.jdbc.url', size: 'quarkus.datasource.jdbc.max-size', byDefault: 20 },
];
const DRIVER =
  /^(org\.postgresql|com\.mysql|mysql|org\.mariadb[\w.]*):|:quarkus-jdbc-(postg|mysql|maria)/;

/** The starters that run a gRPC server, each with its setting for the age of connections. */
const GRPC_STARTERS = [
  {
    artifact: /^net\.devh:grpc-(server-)?spring-boot-starter$/,
    age: 'grpc.server.max-connection-age',
  },
  {
    artifact: /^org\.springframework\.grpc:spring-grpc-(server-)?spring-boot-starter$/,
    age: 'spring.grpc.server.keep-alive.max-age',
  },
];
const BUILDS_GRPC_SERVER = /^(\w*ServerBuilder\.for(Port|Address)|Grpc\.newServerBuilderForPort)$/;

export async function connectionsIn(
  application: JvmApplication,
): Promise<Pick<ServerFacts, 'databasePools' | 'grpc'>> {
  const settings = frameworkSettingsOf(application);
  return {
    databasePools: await poolsOf(application, settings),
    grpc: await grpcServerOf(application, settings),
  };
}

function frameworkSettingsOf(application: JvmApplication): Settings | undefined {
  if (isQuarkus(application)) return quarkusSettingsOf(application);
  return isSpringBoot(application) ? springSettingsOf(application) : undefined;
}

/** Parses only the files that have a word, and returns their calls. */
async function callsNear({ sources }: JvmApplication, word: RegExp): Promise<SyntaxNode[]> {
  const trees = await sources.parse(sources.mentioning(word));
  return trees.flatMap(({ root }) => root.find(['method_invocation']));
}

async function poolsOf(
  application: JvmApplication,
  settings: Settings | undefined,
): Promise<DatabasePool[]> {
  const driver = artifactIn(application.build, DRIVER);
  const ofDriver = engineNamedIn(driver?.value ?? '');
  const calls = driver ? await callsNear(application, /\bsetMaximumPoolSize\b/) : [];
  const inCode = calls
    .filter((call) => nameOf(call) === 'setMaximumPoolSize')
    .map((call) => ({
      at: call.at,
      engine: ofDriver,
      size: chosenSize(numberOf(argumentsOfCall(call)[0]), call.at),
    }));
  if (inCode.length > 0 || !settings) return inCode;
  return CONFIGURED_POOLS.flatMap((names) => {
    const [url, size] = [settings.get(names.url), settings.get(names.size)];
    const at = (size ?? url)?.at;
    const address = databaseAddressIn(url?.value ?? '');
    const isOtherEngine = url && !address && (isKnown(url.value) || !driver);
    if (!at || isOtherEngine) return [];
    const byDefault = settings.unseen ? undefined : defaultSize(names.byDefault, at);
    return {
      at,
      engine: address?.engine ?? ofDriver,
      host: address?.host,
      size: size ? chosenSize(wholeNumber(size)?.value, at) : byDefault,
    };
  });
}

async function grpcServerOf(
  application: JvmApplication,
  settings: Settings | undefined,
): Promise<GrpcServer | undefined> {
  const { build, sources } = application;
  const calls = await callsNear(application, /ServerBuilder|\bmaxConnectionAge\b/);
  const isInCode = calls.some((call) => nameOf(call) === 'maxConnectionAge');
  const mayBeElsewhere =
    build?.usesSiblings === true ||
    sources.mentioning(/\bmaxConnectionAge\b/).some(({ isJava }) => !isJava);
  for (const { artifact, age } of GRPC_STARTERS) {
    const starter = artifactIn(build, artifact);
    if (!starter || !settings) continue;
    const isSet = isInCode || settings.get(age) !== undefined;
    const limitsAge = isSet || (mayBeElsewhere || settings.unseen ? undefined : false);
    return { at: starter.at, limitsAge, help: `set ${age}, such as to 60s` };
  }
  const builder = calls.find((call) =>
    BUILDS_GRPC_SERVER.test(`${call.child('object')?.text}.${nameOf(call)}`),
  );
  return (
    builder && {
      at: builder.at,
      limitsAge: isInCode || (mayBeElsewhere ? undefined : false),
      help: "call maxConnectionAge(1, TimeUnit.MINUTES) on the server's builder",
    }
  );
}
