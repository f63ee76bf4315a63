import type { Environment } from '../../container/environment.ts';
import {
  chosenSize,
  databaseAddressIn,
  type DatabasePool,
  defaultSize,
  type Engine,
  engineNamedIn,
  type GrpcServer,
  knownHost,
  MAX_AGE_OPTION,
} from '../connections.ts';
import type { ServerFacts } from '../server.ts';
import { numberOf, textOf } from './constants.ts';
import type { Application, Module } from './modules.ts';
import { descendantsOf, keyOf, stringOf } from './syntax.ts';
import {
  argumentsOf,
  type Code,
  definitionOf,
  nameOf,
  propertyOf,
  type Value,
  valueOf,
} from './values.ts';

interface PoolLibrary {
  /** Matches the full name of what makes a pool. */
  readonly maker: RegExp;
  /** The options that set its size, the strongest first. */
  readonly sizes: readonly string[];
  readonly byDefault: number;
  /** The engine, or else the option that names it. */
  readonly engine: Engine | { readonly option: string };
}

/** The defaults are those in each package's source. TypeORM leaves its default to pg or mysql2. */
const LIBRARIES: readonly PoolLibrary[] = [
  {
    maker: /^(pg\.Pool|pg-pool|postgres|@prisma\/adapter-pg\.PrismaPg)$/,
    sizes: ['max', 'poolSize'],
    byDefault: 10,
    engine: 'postgresql',
  },
  {
    maker: /^(mysql2?|mariadb)(\/promise)?\.createPool$/,
    sizes: ['connectionLimit'],
    byDefault: 10,
    engine: 'mysql',
  },
  { maker: /^knex(\.knex)?$/, sizes: ['pool.max'], byDefault: 10, engine: { option: 'client' } },
  {
    maker: /^sequelize(-typescript)?(\.Sequelize)?$/,
    sizes: ['pool.max'],
    byDefault: 5,
    engine: { option: 'dialect' },
  },
  {
    maker:
      /^(typeorm\.(DataSource|createConnection)|@nestjs\/typeorm\.TypeOrmModule\.forRoot(Async)?)$/,
    sizes: ['extra.max', 'extra.connectionLimit', 'poolSize'],
    byDefault: 10,
    engine: { option: 'type' },
  },
];
const PACKAGES = /^(pg|postgres|mysql|mariadb|knex|sequelize|(@nestjs\/)?typeorm|@prisma\/adapter)/;
const ABSENT: Value = { type: 'absent' };

export function connectionsIn(
  application: Application,
  environment: Environment,
): Pick<ServerFacts, 'databasePools' | 'grpc'> {
  const databasePools = application.modules
    .flatMap((module) => callsIn(module, PACKAGES))
    .flatMap(({ name, call, args }) => {
      const library = LIBRARIES.find(({ maker }) => maker.test(name));
      return library ? poolOf(library, call, args, environment) : [];
    });
  return { databasePools, grpc: grpcServerIn(application) };
}

/** Returns the calls and `new` expressions of a module, if it imports one of some packages. */
function callsIn(module: Module, packages: RegExp): { name: string; call: Code; args: Code[] }[] {
  if (![...module.specifiers].some((name) => packages.test(name))) return [];
  return module.nodes.flatMap((node) => {
    if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return [];
    const callee = { node: node.callee, module };
    if (valueOf(callee).type !== 'external') return [];
    const call = { node, module };
    return { name: nameOf(callee).replace('.default', ''), call, args: argumentsOf(call) };
  });
}

function poolOf(
  { sizes, byDefault, engine }: PoolLibrary,
  call: Code,
  args: readonly Code[],
  environment: Environment,
): DatabasePool | [] {
  const at = call.module.at(call.node);
  const textIn = (value: Value) => textOf(value, environment);
  const last = args.at(-1);
  const options = last && !isText(last) ? optionsIn(last) : undefined;
  const option = (path: string) => (options ? optionAt(options, path) : ABSENT);
  const address = [
    ...args.slice(0, 1).map(valueOf),
    ...['connectionString', 'connection', 'url', 'uri'].map(option),
  ]
    .map((value) => databaseAddressIn(textIn(value) ?? ''))
    .find(Boolean);
  const dialect = typeof engine === 'string' ? engine : textIn(option(engine.option));
  if (dialect !== undefined && !engineNamedIn(dialect)) return [];
  const given = sizes.map(option).find(({ type }) => type !== 'absent');
  const place = given?.type === 'code' ? given.code.module.at(given.code.node) : at;
  return {
    at,
    engine: engineNamedIn(dialect ?? '') ?? address?.engine,
    host: address?.host ?? knownHost(textIn(option('host')) ?? textIn(option('connection.host'))),
    size: given ? chosenSize(numberOf(given, environment), place) : defaultSize(byDefault, at),
  };
}

/** Whether an argument is a URL, and not the options. */
function isText(argument: Code): boolean {
  const value = valueOf(argument);
  if (value.type === 'external') return value.name.startsWith('process.env.');
  return value.type === 'code' && /^(Template)?Literal$/.test(value.code.node.type);
}

/** Nest's asynchronous modules take their options from a factory. */
function optionsIn(argument: Code): Code {
  const factory = propertyOf(argument, 'useFactory');
  if (factory.type !== 'code') {
    const isElsewhere = ['useClass', 'useExisting'].map((key) => propertyOf(argument, key));
    return isElsewhere.find((each) => each.type === 'code')?.code ?? argument;
  }
  const node = descendantsOf(factory.code.node).find(
    (each) =>
      each.type === 'ObjectExpression' && each.properties.some((part) => keyOf(part) === 'type'),
  );
  return { ...factory.code, node: node ?? factory.code.node };
}

function optionAt(options: Code, path: string): Value {
  return path
    .split('.')
    .reduce<Value>(
      (holder, key) =>
        holder.type === 'code'
          ? propertyOf(holder.code, key)
          : { type: holder.type === 'absent' ? 'absent' : 'unknown' },
      valueOf(options),
    );
}

function grpcServerIn({ modules, missing }: Application): GrpcServer | undefined {
  const server = modules
    .flatMap((module) => callsIn(module, /^(@grpc\/grpc-js|grpc|nice-grpc)$/))
    .find(({ name }) => /^((@grpc\/grpc-js|grpc)\.Server|nice-grpc\.createServer)$/.test(name));
  if (!server) return undefined;
  const { call, args } = server;
  const isSet = modules.some(({ nodes }) =>
    nodes.some((node) => stringOf(node) === MAX_AGE_OPTION),
  );
  const [options] = args;
  const isRead = options
    ? missing.length === 0 && definitionOf(options)?.node.type === 'ObjectExpression'
    : true;
  return {
    at: call.module.at(call.node),
    limitsAge: isSet || (isRead ? false : undefined),
    help: `give the server the option '${MAX_AGE_OPTION}', such as 60000`,
  };
}
