import { validateHeaderName, validateHeaderValue } from 'node:http';
import { InputError } from '../../base/problem.ts';
import type { ProtocolName } from '../limits.ts';
import type { DrillOptions } from '../options.ts';
import type { Protocol, RequestSpec } from '../protocols/protocol.ts';
import { PROTOCOL_LOADERS } from '../protocols/registry.ts';

/** The traffic that was asked for. Each drill has its own defaults. */
export interface Load {
  /** The first that the server understands is used. */
  readonly protocols: readonly [Protocol, ...Protocol[]];
  readonly request: RequestSpec;
  readonly concurrency: number | undefined;
  readonly rate: number | undefined;
}

/**
 * @param declared What the manifest says that the port speaks.
 * @throws InputError
 */
export async function loadOf(options: DrillOptions, declared?: ProtocolName): Promise<Load> {
  const { concurrency, rate, protocol } = options;
  const named = protocol ?? declared;
  const first = named === undefined || named === 'none' ? 'http' : named;
  // A port's name can be wrong, so only the user's own word rules the other protocols out.
  const others = protocol ? [] : (['http', 'h2', 'grpc'] as const).filter((name) => name !== first);
  return {
    protocols: [
      await PROTOCOL_LOADERS[first](),
      ...(await Promise.all(others.map((name) => PROTOCOL_LOADERS[name]()))),
    ],
    request: requestOf(options),
    concurrency,
    rate,
  };
}

/** @throws InputError */
export function requestOf({
  method,
  path,
  headers = {},
  body,
  timeoutSeconds = 30,
  url,
}: DrillOptions): RequestSpec {
  const address = url === undefined ? undefined : new URL(url);
  const inAddress = address && `${address.pathname}${address.search}`;
  const spec = {
    method: (method ?? (body === undefined ? 'GET' : 'POST')).toUpperCase(),
    path: path ?? (inAddress === '/' ? undefined : inAddress),
    headers: {
      Host: address?.host ?? 'localhost',
      'User-Agent': 'seatrial',
      ...(body !== undefined && { 'Content-Length': String(Buffer.byteLength(body)) }),
      ...headers,
    },
    body,
    timeoutSeconds,
  };
  if (!/^[A-Z]+$/.test(spec.method) || spec.method === 'CONNECT')
    throw new InputError(`"${spec.method}" is not a method that can be drilled.`);
  if (!/^\/[!-~]*$/.test(spec.path ?? '/'))
    throw new InputError(
      `The path "${spec.path}" must start with /, and have spaces and other such characters encoded.`,
    );
  for (const [name, value] of Object.entries(headers)) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw new InputError(`The header "${name}" is not valid.`);
    }
  }
  return spec;
}
