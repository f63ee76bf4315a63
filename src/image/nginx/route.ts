import { posix } from 'node:path';
import { resolvePath } from '../files.ts';
import { isKnown, type Word } from '../text.ts';
import type { NginxConfig } from './config.ts';
import { locationFor, matchPattern, serverFor, Undecided } from './match.ts';
import { type Directive, named } from './parse.ts';

export interface HttpRequest {
  readonly port: number;
  readonly path: string;
  readonly host?: string | undefined;
}

/** Who answers a request that nginx takes. */
export type Answer =
  | { readonly by: 'nginx'; readonly location: Directive | undefined }
  /** One for each server of an `upstream`, as it is written. */
  | {
      readonly by: 'upstream';
      readonly location: Directive;
      readonly pass: Directive;
      readonly servers: readonly Word[];
    }
  | { readonly by: 'unknown' };

const PASS = /^(fastcgi|proxy|uwsgi|scgi|grpc)_pass$/;
/** As in nginx. */
const MOST_REDIRECTS = 10;

/** Nothing if nginx does not listen on the port. */
export function answerTo(request: HttpRequest, config: NginxConfig): Answer | undefined {
  try {
    const server = serverFor(config.http, request.port, request.host);
    return server && new Routing(config, server).start(request.path);
  } catch (error) {
    if (error instanceof Undecided) return { by: 'unknown' };
    throw error;
  }
}

/** What the rewrite directives of one block make of a request. */
interface Rewritten {
  readonly uri: string;
  readonly next: 'answered' | 'search' | 'stay';
}

class Routing {
  #redirects = 0;

  constructor(
    private readonly config: NginxConfig,
    private readonly server: Directive,
  ) {}

  start(target: string): Answer {
    const { uri, next } = this.#rewrite(withoutQuery(target), []);
    return next === 'answered' ? { by: 'nginx', location: undefined } : this.#search(uri);
  }

  #search(uri: string): Answer {
    return this.#enter(uri, locationFor(this.server.block, uri).locations);
  }

  #enter(asked: string, locations: readonly Directive[]): Answer {
    if (++this.#redirects > MOST_REDIRECTS) throw new Undecided();
    const location = locations.at(-1);
    const { uri, next } = location ? this.#rewrite(asked, locations) : { uri: asked, next: 'stay' };
    if (next === 'answered') return { by: 'nginx', location };
    if (next === 'search') return this.#search(uri);

    const { block } = location ?? this.server;
    const tried = named(block, 'try_files')[0]?.args.map((arg) => substituted(arg, uri));
    const found = tried ? tried.slice(0, -1).find((each) => this.#exists(each, locations)) : uri;
    if (found === undefined) return this.#fallBack(tried?.at(-1) ?? '', uri, location);

    const pass = block.find(({ name }) => PASS.test(name));
    if (pass && location) return { by: 'upstream', location, pass, servers: this.#serversOf(pass) };
    if (!found.endsWith('/') || named(block, 'stub_status').length > 0)
      return { by: 'nginx', location };
    // For a folder asked for without its slash, nginx answers with a redirect.
    const names =
      uri.endsWith('/') || found !== `${uri}/`
        ? (this.#inherited('index', locations)?.args ?? ['index.html'])
        : [];
    const index = names
      .map((name) => posix.join(found, name))
      .find((each) => this.#exists(each, locations));
    return index === undefined ? { by: 'nginx', location } : this.start(index);
  }

  #fallBack(target: string, uri: string, location: Directive | undefined): Answer {
    if (target.startsWith('=')) return { by: 'nginx', location };
    if (!target.startsWith('@')) return this.start(target);
    return this.#enter(
      uri,
      named(this.server.block, 'location').filter(({ args }) => args[0] === target),
    );
  }

  #rewrite(asked: string, locations: readonly Directive[]): Rewritten {
    let uri = asked;
    const { block } = locations.at(-1) ?? this.server;
    const directives = block.flatMap((each) =>
      each.name === 'if' ? (this.#holds(each, uri, locations) ? each.block : []) : each,
    );
    for (const { name, args } of directives) {
      if (name === 'return') return { uri, next: 'answered' };
      if (name === 'break') return { uri, next: 'stay' };
      const [pattern = '', replacement = '', flag = ''] = args;
      const match = name === 'rewrite' && matchPattern(pattern, '', uri);
      if (!match) continue;
      if (/^(redirect|permanent)$/.test(flag) || /^(https?:|\$scheme)/.test(replacement))
        return { uri, next: 'answered' };
      uri = substituted(
        replacement.replaceAll(/\$(\d)/g, (_, group: string) => match[Number(group)] ?? ''),
        uri,
      );
      if (flag !== '') return { uri, next: flag === 'last' ? 'search' : 'stay' };
    }
    return { uri, next: uri === asked ? 'stay' : 'search' };
  }

  /** A test for a file can be decided. Any other is taken to be about requests that are not ours, if it only answers them. */
  #holds({ args, block }: Directive, uri: string, locations: readonly Directive[]): boolean {
    const [, negation] =
      /^\(\s*(!?)-[ef] \$(request_filename|document_root\$fastcgi_script_name)\s*\)$/.exec(
        args.join(' '),
      ) ?? [];
    if (negation !== undefined) return this.#exists(uri, locations) !== (negation === '!');
    const isAboutProbes = /kube-probe|health|\$(request_)?uri/i.test(args.join(' '));
    if (isAboutProbes || block.some(({ name }) => name === 'rewrite' || PASS.test(name)))
      throw new Undecided();
    return false;
  }

  /**
   * Where we do not have the site's files, a path such as /healthz is taken for a route and a .php
   * file for one that is there, which is what a probe that works implies.
   */
  #exists(uri: string, locations: readonly Directive[]): boolean {
    const { files } = this.config;
    const root = resolvePath('/etc/nginx', this.#inherited('root', locations)?.args[0] ?? 'html');
    const entry = files.lookUp(resolvePath(root, `./${uri}`));
    if (uri === '/' || entry === 'folder') return uri.endsWith('/');
    if (typeof entry === 'object') return !uri.endsWith('/');
    if (uri.endsWith('/') || posix.extname(uri) === '' || files.list(root).length > 0) return false;
    if (uri.endsWith('.php') || posix.basename(uri).startsWith('index.'))
      return uri.endsWith('.php');
    throw new Undecided();
  }

  #inherited(name: string, locations: readonly Directive[]): Directive | undefined {
    const blocks = [this.config.http, ...[this.server, ...locations].map(({ block }) => block)];
    return blocks.flatMap((block) => named(block, name)).at(-1);
  }

  #serversOf({ args: [target = ''], at }: Directive): Word[] {
    const name = target.replaceAll(/^[a-z]+:\/\/|\/.*/g, '');
    const upstream = named(this.config.http, 'upstream').find(({ args }) => args[0] === name);
    const servers =
      upstream && named(upstream.block, 'server').filter(({ args }) => !args.includes('backup'));
    return (
      servers?.map((server) => ({ value: server.args[0] ?? '', at: server.at })) ?? [
        { value: target, at },
      ]
    );
  }
}

function withoutQuery(target: string): string {
  return target.replace(/(\?|\$is_args).*/s, '');
}

function substituted(written: string, uri: string): string {
  const value = withoutQuery(written).replaceAll(
    /\$\{?(uri|request_uri|document_uri|fastcgi_script_name)\b\}?/g,
    () => uri,
  );
  if (value.includes('$') || !isKnown(value)) throw new Undecided();
  return value.replaceAll(/\/+/g, '/');
}
