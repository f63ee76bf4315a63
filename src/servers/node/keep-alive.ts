import type { Locatable } from '../../base/source-file.ts';
import type { Environment } from '../../container/environment.ts';
import type { Trace } from '../../container/files.ts';
import type { ServerSetting } from '../server.ts';
import { numberOf } from './constants.ts';
import type { Application, Module } from './modules.ts';
import { packagesOf } from './serving.ts';
import { keyOf } from './syntax.ts';
import {
  argumentsOf,
  type Code,
  definitionOf,
  nameOf,
  propertyOf,
  type Value,
  valueOf,
} from './values.ts';
import { isAtLeast } from './versions.ts';

const SETTING = 'keepAliveTimeout';
const NAME = `server.${SETTING}`;
const MAKES_SERVER =
  /^(https?\.(createServer|Server)|fastify(\.(default|fastify))?|.*\.FastifyAdapter)$/;

/** 0 means for ever. */
export function keepAliveSetting(
  name: string,
  milliseconds: number | undefined,
  at: Locatable,
): ServerSetting | undefined {
  return milliseconds ? { name, value: milliseconds / 1000, at, isDefault: false } : undefined;
}

export function nodeKeepAlive(at: Locatable, name = NAME): ServerSetting {
  return { name, value: 5, at, isDefault: true };
}

/**
 * Reads how long an application's HTTP server keeps an idle connection.
 * @param at Where it starts to listen.
 */
export function keepAliveIn(
  { modules, missing }: Application,
  project: Trace,
  environment: Environment,
  at: Locatable,
): ServerSetting | undefined {
  const mentioning = modules.filter(({ nodes }) => nodes.some((node) => keyOf(node) === SETTING));
  const makers = modules.flatMap(serversMadeIn);
  if (mentioning.length > 0) {
    const assigned = mentioning.flatMap(assignmentsIn);
    const given = makers.flatMap((options) => {
      const value = propertyOf(options, SETTING);
      return value.type === 'absent' ? [] : { value, at: options.module.at(options.node) };
    });
    const [first, ...others] = (assigned.length > 0 ? assigned : given).map((each) =>
      keepAliveSetting(NAME, numberOf(each.value, environment), each.at),
    );
    return others.every((each) => each?.value === first?.value) ? first : undefined;
  }
  const packages = packagesOf(modules);
  const hasUnreadOptions = makers.some((options) => !definitionOf(options));
  if (
    missing.length > 0 ||
    hasUnreadOptions ||
    packages.some((name) => /^(node:)?http2$/.test(name))
  )
    return undefined;
  // Fastify 4 raised the default, and Nest has used it since its version 9.
  const isRaised = packages.includes('@nestjs/platform-fastify')
    ? isAtLeast('@nestjs/platform-fastify', '9.0.0', project)
    : packages.includes('fastify') && isAtLeast('fastify', '4.0.0', project);
  if (isRaised === undefined) return undefined;
  return isRaised ? { ...nodeKeepAlive(at), value: 72 } : nodeKeepAlive(at);
}

function assignmentsIn(module: Module): { value: Value; at: Locatable }[] {
  return module.nodes.flatMap((node) =>
    node.type === 'AssignmentExpression' && keyOf(node.left) === SETTING
      ? { value: valueOf({ node: node.right, module }), at: module.at(node) }
      : [],
  );
}

/** Returns the options of each server. A lone argument of Node's own is taken for its listener. */
function serversMadeIn(module: Module): Code[] {
  if (![...module.specifiers].some((name) => /^(node:)?https?$|fastify$/.test(name))) return [];
  return module.nodes.flatMap((node) => {
    if (node.type !== 'CallExpression' && node.type !== 'NewExpression') return [];
    const name = nameOf({ node: node.callee, module });
    const [options, listener] = MAKES_SERVER.test(name) ? argumentsOf({ node, module }) : [];
    const isListener =
      name.startsWith('http') &&
      !listener &&
      (options && definitionOf(options))?.node.type !== 'ObjectExpression';
    return options && !isListener ? options : [];
  });
}
