import { chosenSize, type DatabasePool, engineNamedIn, type GrpcServer } from '../connections.ts';
import type { ServerFacts } from '../server.ts';
import type { ServerCall } from './servers.ts';
import { numberOf } from './source/constants.ts';
import { callsOf, type GoSource } from './source/source.ts';
import { argumentsIn, calledName, fieldIn, lastNameOf } from './source/syntax.ts';
import { rightOf } from './source/values.ts';

const OPENS_POOL =
  /^(database\/sql|github\.com\/jmoiron\/sqlx|gorm\.io\/gorm)\.(Must)?(Open|Connect)|\/pgxpool\.(New|Connect)/;
const GRPC = 'google.golang.org/grpc';
const MAX_AGE = 'MaxConnectionAge';

export function connectionsIn(
  source: GoSource,
  serving: readonly ServerCall[],
): Pick<ServerFacts, 'databasePools' | 'grpc'> {
  return { databasePools: poolsIn(source), grpc: grpcServerIn(source, serving) };
}

/** Unless it is told a size, database/sql has no bound, and pgxpool goes by the node's processors. */
function poolsIn(source: GoSource): DatabasePool[] {
  const { program, calls, selectors, values } = source;
  const engines = new Set([...program.libraries].flatMap((path) => engineNamedIn(path) ?? []));
  if (engines.size === 0) return [];
  const engine = engines.size === 1 ? [...engines][0] : undefined;
  const sizes = [
    ...calls
      .filter((call) => calledName(call) === 'SetMaxOpenConns')
      .flatMap((call) => argumentsIn(call)),
    ...selectors
      .filter((selector) => lastNameOf(selector) === 'MaxConns')
      .flatMap((selector) => rightOf(selector)?.node ?? []),
  ];
  return sizes.length > 0
    ? sizes.map((node) => ({
        at: node.at,
        engine,
        size: chosenSize(numberOf(values, node), node.at),
      }))
    : callsOf(source, OPENS_POOL).map(({ at }) => ({ at, engine, size: undefined }));
}

function grpcServerIn(
  { program, values, literals, selectors }: GoSource,
  serving: readonly ServerCall[],
): GrpcServer | undefined {
  const server = serving
    .flatMap(({ servers }) => servers)
    .find((each) => values.makerOf(each) === `${GRPC}.NewServer`);
  if (!server) return undefined;
  const isSet =
    selectors.some((selector) => lastNameOf(selector) === MAX_AGE) ||
    literals.some((literal) => {
      const age = fieldIn(literal, MAX_AGE);
      return age !== undefined && numberOf(values, age) !== 0;
    });
  const hasForeignOptions = argumentsIn(server)
    .flatMap((option) => values.madeBy(option))
    .some((option) => values.makerOf(option)?.startsWith(GRPC) === false);
  return {
    at: server.at,
    limitsAge: isSet || (hasForeignOptions || program.unseen.length > 0 ? undefined : false),
    help: `pass grpc.KeepaliveParams(keepalive.ServerParameters{${MAX_AGE}: time.Minute}) to grpc.NewServer`,
  };
}
