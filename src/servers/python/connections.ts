import { isKnown } from '../../container/text.ts';
import {
  chosenSize,
  databaseAddressIn,
  type DatabasePool,
  defaultSize,
  engineNamedIn,
  type GrpcServer,
  knownHost,
  MAX_AGE_OPTION,
  type PoolSize,
} from '../connections.ts';
import type { ServerFacts } from '../server.ts';
import { textOf } from '../syntax/constants.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { argumentOf, spreadsKeywords } from './calls.ts';
import { librariesStartedIn } from './servers.ts';
import { nodesIn, type PythonSource } from './source.ts';

interface PoolLibrary {
  /** Matches the full name of what makes a pool. */
  readonly maker: RegExp;
  /** The arguments whose sum is its size. */
  readonly parts: readonly { keyword: string; position?: number; byDefault?: number }[];
}

/** The defaults are those in the signatures of QueuePool and of each `create_pool`. */
const LIBRARIES: readonly PoolLibrary[] = [
  {
    maker: /^(sqlalchemy|sqlmodel)\.(\w+\.)*create_(async_)?engine$/,
    parts: [
      { keyword: 'pool_size', byDefault: 5 },
      { keyword: 'max_overflow', byDefault: 10 },
    ],
  },
  { maker: /^asyncpg\.(pool\.)?create_pool$/, parts: [{ keyword: 'max_size', byDefault: 10 }] },
  { maker: /^(aiomysql|aiopg)\.create_pool$/, parts: [{ keyword: 'maxsize', byDefault: 10 }] },
  { maker: /^psycopg_pool\.(Async)?ConnectionPool$/, parts: [{ keyword: 'max_size' }] },
  { maker: /^psycopg2\.pool\.\w+ConnectionPool$/, parts: [{ keyword: 'maxconn', position: 1 }] },
];

export function connectionsIn(
  source: PythonSource | undefined,
): Pick<ServerFacts, 'databasePools' | 'grpc'> {
  if (!source) return {};
  const databasePools = source.calls.flatMap((call) => poolMadeBy(call, source));
  return { databasePools, grpc: grpcServerIn(source) };
}

function poolMadeBy(call: SyntaxNode, source: PythonSource): DatabasePool | [] {
  const { names, values } = source;
  const name = names.calleeOf(call);
  const library = LIBRARIES.find(({ maker }) => maker.test(name));
  if (!library) return [];
  const url = textOf(values.of(argumentOf(call, 'dsn') ?? argumentOf(call, 'url', 0)));
  const address = databaseAddressIn(url);
  const scheme = /^([^:]*):\/\//.exec(url)?.[1];
  if (!address && scheme !== undefined && isKnown(scheme)) return [];
  return {
    at: call.at,
    engine: address?.engine ?? engineNamedIn(name.replace(/^aio/, '')),
    host: address?.host ?? knownHost(values.of(argumentOf(call, 'host'))),
    size: sizeOf(library, call, source),
  };
}

function sizeOf(
  { parts }: PoolLibrary,
  call: SyntaxNode,
  { values }: PythonSource,
): PoolSize | undefined {
  if (/(Null|Static)Pool$/.test(argumentOf(call, 'poolclass')?.text ?? '')) return undefined;
  let total = 0;
  let first: SyntaxNode | undefined;
  for (const { keyword, position, byDefault } of parts) {
    const given = argumentOf(call, keyword, position);
    if (!given && spreadsKeywords(call)) return undefined;
    const value = given ? values.numberOf(given) : byDefault;
    // SQLAlchemy takes an overflow of -1 for no bound.
    if (value === undefined || value < 0) return undefined;
    total += value;
    first ??= given;
  }
  return first ? chosenSize(total, first.at) : defaultSize(total, call.at);
}

function grpcServerIn(source: PythonSource): GrpcServer | undefined {
  const call = librariesStartedIn(source).find(({ library }) => library.serves === 'grpc')?.call;
  if (!call) return undefined;
  const isSet = nodesIn(source, 'string_content').some(({ text }) => text === MAX_AGE_OPTION);
  const options = argumentOf(call, 'options', 3);
  const isRead = !spreadsKeywords(call) && (!options || Array.isArray(source.values.of(options)));
  return {
    at: call.at,
    limitsAge: isSet || (isRead ? false : undefined),
    help: `give the server options=[("${MAX_AGE_OPTION}", 60000)]`,
  };
}
