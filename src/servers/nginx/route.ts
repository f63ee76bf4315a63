import type { HttpRequest } from '../http-proxy.ts';
import type { NginxConfig } from './config.ts';
import { hidesDirectives, locationFor, readLocation } from './location.ts';
import { type Directive, inherited, named, passIn } from './parse.ts';
import { matchPattern, RequestState, requireKnown, Undecided } from './request.ts';
import { type Outcome, runRewrites } from './rewrite.ts';
import { Site } from './site.ts';
import { serverFor } from './virtual-server.ts';

/** Who answers a request that nginx takes. */
export type Answer =
  | { readonly by: 'itself'; readonly location: Directive | undefined; readonly status: number }
  /** The target is a path or a URL, and may hold UNKNOWN. */
  | { readonly by: 'redirect'; readonly location: Directive | undefined; readonly target: string }
  | {
      readonly by: 'upstream';
      readonly location: Directive | undefined;
      readonly pass: Directive;
      /** The address of each server of an `upstream`, as it is written. */
      readonly servers: readonly string[];
      /** The path that the upstream servers are asked for. */
      readonly path: string;
    }
  | { readonly by: 'unknown' };

/** Nested locations, from the outermost to the one that has the request. */
type Locations = readonly Directive[];

/** This is nginx's own limit, beyond which it answers 500. */
const MOST_URI_CHANGES = 10;

/** Returns undefined if nginx does not listen on the port. */
export function answerTo(request: HttpRequest, config: NginxConfig): Answer | undefined {
  try {
    const server = serverFor(config.http, request);
    return server && new Routing(config, server, new RequestState(request)).start();
  } catch (error) {
    if (error instanceof Undecided) return { by: 'unknown' };
    throw error;
  }
}

/**
 * Takes a request through nginx's phases: the server's rewrites, the location search, the
 * location's rewrites, access, `try_files` and content.
 */
class Routing {
  #uriChanges = 0;
  #hasFailed = false;

  constructor(
    private readonly config: NginxConfig,
    private readonly server: Directive,
    private readonly state: RequestState,
  ) {}

  start(): Answer {
    const outcome = this.#rewrite([]);
    return outcome.next === 'stay' || outcome.next === 'search'
      ? this.#search()
      : this.#end(outcome, []);
  }

  #search(): Answer {
    const { locations, lacksSlash } = locationFor(this.server.block, this.state);
    const isForbidden = !this.state.isInternal && this.#inForce('internal', locations).length > 0;
    if (isForbidden) return this.#fail(404, locations);
    if (lacksSlash) return this.#addSlash(locations);
    return locations.length > 0 ? this.#enter(locations) : this.#serve(locations);
  }

  #enter(locations: Locations): Answer {
    const outcome = this.#rewrite(locations);
    if (outcome.next === 'stay') return this.#serve(locations, outcome.branch);
    if (outcome.next === 'search') return this.#changeUri(locations, () => this.#search());
    return this.#end(outcome, locations);
  }

  #rewrite(locations: Locations): Outcome {
    this.#splitScriptName(locations);
    const { block } = locations.at(-1) ?? this.server;
    return runRewrites(block, this.state, this.#siteOf(locations));
  }

  #serve(locations: Locations, branch?: Directive): Answer {
    const { block } = locations.at(-1) ?? this.server;
    if (hidesDirectives(block)) throw new Undecided();
    if (this.#deniesAll(locations)) return this.#fail(403, locations);
    // A true `if` keeps the location's `*_pass`, but drops its `try_files`.
    const [tryFiles] = branch ? [] : named(block, 'try_files');
    if (tryFiles && !this.#tryFiles(tryFiles.args.slice(0, -1), locations)) {
      const fallback = tryFiles.args.at(-1) ?? '';
      if (fallback.startsWith('=')) return this.#fail(Number(fallback.slice(1)), locations);
      return this.#redirectInternally(fallback, locations);
    }

    const pass = passIn(branch?.block ?? []) ?? passIn(block);
    if (pass) return this.#passOn(pass, locations);
    if (block.some(({ name }) => name === 'stub_status' || name === 'empty_gif'))
      return this.#reply(200, locations);
    if (block.some(({ name }) => /^(content_by_lua|js_content|perl$|passenger_)/.test(name)))
      throw new Undecided();
    return this.state.uri.endsWith('/') ? this.#serveIndex(locations) : this.#serveFile(locations);
  }

  /** Whether one of the candidates exists. The first that does becomes the URI. */
  #tryFiles(candidates: readonly string[], locations: Locations): boolean {
    this.#splitScriptName(locations);
    const site = this.#siteOf(locations);
    for (const written of candidates) {
      const uri = requireKnown(this.state.expand(written.replace(/\/$/, '')));
      const kind = site.kindOf(uri);
      if (kind === undefined) throw new Undecided();
      if (kind !== (written.endsWith('/') ? 'folder' : 'file')) continue;
      this.state.uri = uri;
      return true;
    }
    return false;
  }

  #serveIndex(locations: Locations): Answer {
    const { uri } = this.state;
    const site = this.#siteOf(locations);
    const names = this.#inForce('index', locations).flatMap(({ args }) => args);
    for (const name of names.length > 0 ? names : ['index.html']) {
      if (name.startsWith('/')) return this.#redirectInternally(name, locations);
      if (site.kindOf(`${uri}${name}`) === 'file')
        return this.#redirectInternally(`${uri}${name}`, locations);
      // nginx looks for the folder after the first name that it misses.
      if (site.kindOf(uri) !== 'folder') return this.#fail(404, locations);
    }
    const lists = this.#inForce('autoindex', locations)[0]?.args[0] === 'on';
    return lists ? this.#reply(200, locations) : this.#fail(403, locations);
  }

  #serveFile(locations: Locations): Answer {
    const site = this.#siteOf(locations);
    const kind = site.kindOf(this.state.uri);
    if (kind === 'folder') return this.#addSlash(locations);
    const isHandled = this.#errorPageFor(404, locations) !== undefined;
    if (kind === undefined && isHandled) throw new Undecided();
    // The probe is assumed to work, so with no error page the file must be one we cannot see.
    const isMissing = kind === 'nothing' && (isHandled || site.isSeen);
    return isMissing ? this.#fail(404, locations) : this.#reply(200, locations);
  }

  #passOn(pass: Directive, locations: Locations): Answer {
    const location = locations.at(-1);
    const target = this.state.expand(pass.args[0] ?? '');
    const [, name, base] = /^(?:[a-z]+:\/\/)?(unix:[^:]*:?|[^/]*)(.*)$/s.exec(target) ?? [];
    const upstream = named(this.config.http, 'upstream').find(({ args }) => args[0] === name);
    const servers = upstream
      ? named(upstream.block, 'server')
          .filter(({ args }) => !args.includes('backup') && !args.includes('down'))
          .map(({ args }) => args[0] ?? '')
      : [target];
    // A path in proxy_pass replaces the location's prefix, or with variables the whole URI.
    const { uri, originalUri, isInternal } = this.state;
    const prefix = location && target === pass.args[0] ? readLocation(location).pattern : uri;
    const wholeUri = isInternal ? uri : originalUri;
    const path = base ? base + uri.slice(prefix.length) : wholeUri;
    return { by: 'upstream', location, pass, servers, path };
  }

  #redirectInternally(target: string, from: Locations): Answer {
    return this.#changeUri(from, () => {
      if (!target.startsWith('@')) {
        this.state.moveTo(target);
        return this.start();
      }
      const location = named(this.server.block, 'location').find(({ args }) => args[0] === target);
      if (!location) throw new Undecided();
      this.state.isInternal = true;
      return this.#enter([location]);
    });
  }

  #changeUri(from: Locations, goOn: () => Answer): Answer {
    return ++this.#uriChanges > MOST_URI_CHANGES ? this.#reply(500, from) : goOn();
  }

  #end(outcome: Exclude<Outcome, { next: 'stay' | 'search' }>, locations: Locations): Answer {
    if (outcome.next === 'redirect') return this.#redirect(outcome.target, locations);
    return outcome.next === 'fail'
      ? this.#fail(outcome.status, locations)
      : this.#reply(outcome.status, locations);
  }

  #fail(status: number, locations: Locations): Answer {
    const page = this.#errorPageFor(status, locations);
    if (page === undefined) return this.#reply(status, locations);
    this.#hasFailed = true;
    return /^[/@]/.test(page)
      ? this.#redirectInternally(page, locations)
      : this.#redirect(this.state.expand(page), locations);
  }

  /** nginx sends a request to at most one error page. */
  #errorPageFor(status: number, locations: Locations): string | undefined {
    const pages = this.#hasFailed ? [] : this.#inForce('error_page', locations);
    return pages.find(({ args }) => args.includes(String(status)))?.args.at(-1);
  }

  #reply(status: number, locations: Locations): Answer {
    return { by: 'itself', location: locations.at(-1), status };
  }

  #redirect(target: string, locations: Locations): Answer {
    return { by: 'redirect', location: locations.at(-1), target };
  }

  #addSlash(locations: Locations): Answer {
    return this.#redirect(`${this.state.uri}/`, locations);
  }

  /** An access list that allows anyone at all is assumed to allow the probe. */
  #deniesAll(locations: Locations): boolean {
    const first = this.#blocksAround(locations)
      .map((block) => block.find(({ name }) => name === 'allow' || name === 'deny'))
      .findLast(Boolean);
    return first?.name === 'deny' && first.args[0] === 'all';
  }

  #splitScriptName(locations: Locations): void {
    const { uri } = this.state;
    const pattern = this.#inForce('fastcgi_split_path_info', locations)[0]?.args[0];
    const script = pattern === undefined ? undefined : matchPattern(pattern, uri)?.[1];
    const index = uri.endsWith('/')
      ? this.#inForce('fastcgi_index', locations)[0]?.args[0]
      : undefined;
    this.state.set('fastcgi_script_name', script ?? `${uri}${index ?? ''}`);
  }

  #siteOf(locations: Locations): Site {
    return new Site(this.config.files, this.#blocksAround([]), locations, this.state);
  }

  #inForce(name: string, locations: Locations): Directive[] {
    return inherited(this.#blocksAround(locations), name);
  }

  #blocksAround(locations: Locations): (readonly Directive[])[] {
    return [this.config.http, this.server.block, ...locations.map(({ block }) => block)];
  }
}
