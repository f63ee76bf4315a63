import { isPlaceholder } from '../base/placeholder.ts';
import { assignmentsAmong } from '../container/environment.ts';
import type { Argument } from '../container/image.ts';
import { type Launch, programOf, serverOf } from '../container/launch.ts';
import { afterOptions, optionValues } from '../container/options.ts';
import { shellCallOf } from '../container/shell/scripts.ts';
import { isKnown, UNKNOWN, withRedactionsUnknown } from '../container/text.ts';
import type { Probe } from '../kube/pods/probe.ts';
import { defaultPortOf } from './address.ts';
import type { HttpRequest } from './http-proxy.ts';
import type { ContainerContents } from './program.ts';

/** What a probe, or one command of it, asks of the servers in its pod. */
export type Call =
  | { readonly type: 'http'; readonly request: HttpRequest; readonly followsRedirects: boolean }
  /** The address is as it is written, and may hold UNKNOWN. */
  | { readonly type: 'fastcgi'; readonly address: string }
  | { readonly type: 'none' }
  | { readonly type: 'unknown' };

/** Programs that look at files, processes or open ports, or at another program's output. */
const ASKS_NO_WORKER =
  /^(\[|:|awk|cat|cut|date|echo|exit|false|find|[ef]?grep|head|jq|kill|killall|ls|netstat|pgrep|pidof|pkill|printf|ps|rm|sed|set|sleep|ss|stat|supervisorctl|tail|test|touch|tr|true|wc)$/;
const LOCAL_URL =
  /^(?:(https?):\/\/)?(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])(?::(\d+))?(\/\S*)?$/;
const SUBSTITUTION = /\$\((?!\()([^)]*)\)|`([^`]*)`/g;
const TEST_BUILTIN = /^(test|\[\[?|exit|true|echo)(\s|$)|^$/;
const KUBELET_HEADERS = Object.entries({ 'user-agent': 'kube-probe/1', accept: '*/*' });
const DEEPEST_SCRIPT = 1;
const NO_CALL: Call = { type: 'none' };
const UNKNOWN_CALL: Call = { type: 'unknown' };

/** Returns the requests that a probe makes, given what runs in its container. */
export function callsOf(
  { handler, field }: Probe,
  contents: ContainerContents | undefined,
): Call[] {
  if (handler?.type === 'tcp' || handler?.type === 'grpc') return [];
  if (handler?.type === 'exec' && contents) {
    const words = handler.command.map((value) => ({ value, at: field }));
    return callsOfCommand(words, contents);
  }
  const host = field.get('httpGet', 'host').text();
  const isLocal = host === 'localhost' || host === '127.0.0.1';
  if (handler?.type !== 'http' || handler.port === undefined || (host && !isLocal))
    return [UNKNOWN_CALL];
  const path = withRedactionsUnknown(handler.path);
  if (isPlaceholder(path) || !isKnownRoute(path)) return [UNKNOWN_CALL];
  const headers = new Map(KUBELET_HEADERS);
  for (const header of field.get('httpGet', 'httpHeaders').items()) {
    const name = header.get('name').text()?.toLowerCase() ?? '';
    headers.set(name, withRedactionsUnknown(header.get('value').text() ?? UNKNOWN));
  }
  const request = { port: handler.port, path, headers, isLocal };
  return [{ type: 'http', request, followsRedirects: true }];
}

/** For a shell or a readable script, returns the calls of the commands in it. */
function callsOfCommand(
  words: readonly Argument[],
  contents: ContainerContents,
  depth = 0,
): Call[] {
  const [command, ...started] = contents.commandsIn(words);
  if (!command) return [UNKNOWN_CALL];
  const call = callOf(command);
  const script = shellCallOf(command)?.script?.content;
  if (call.type !== 'unknown' || script === undefined || depth > DEEPEST_SCRIPT) return [call];

  const direct = started.flatMap((each) => {
    const inner = callOf(each);
    return inner.type === 'unknown' ? callsOfCommand(each.argv, contents, depth + 1) : inner;
  });
  const substituted = [...script.matchAll(SUBSTITUTION)].flatMap(([, modern, old = '']) => {
    const shell = ['sh', '-c', modern ?? old].map((value) => ({ value, at: command.at }));
    return callsOfCommand(shell, contents, depth + 1);
  });
  const calls = [...direct, ...substituted];
  // An empty list may also mean that the script could not be followed.
  const onlyTests = script.split(/[;&|\n]/).every((part) => TEST_BUILTIN.test(part.trim()));
  return calls.length > 0 || onlyTests ? calls : [UNKNOWN_CALL];
}

function callOf(launch: Launch): Call {
  const { argv, environment } = launch;
  const program = programOf(launch);
  const hasFlag = (flag: RegExp) => argv.some(({ value }) => flag.test(value));
  switch (program) {
    case 'env':
    case 'timeout':
      return callOf(wrappedBy(launch));
    case 'cgi-fcgi':
      return { type: 'fastcgi', address: optionValues(argv, '-connect')[0]?.value ?? '' };
    case 'php-fpm-healthcheck':
      return { type: 'fastcgi', address: environment.read('FCGI_CONNECT') ?? 'localhost:9000' };
    case 'curl':
      return httpCallOf(launch, hasFlag(/^(-[a-zA-Z]*L[a-zA-Z]*|--location)$/));
    case 'wget':
      return httpCallOf(launch, true);
    case 'nc':
      return hasFlag(/^-[a-z]*z/) ? NO_CALL : UNKNOWN_CALL;
    case 'php':
      return hasFlag(/^(-v|--version)$/) ? NO_CALL : UNKNOWN_CALL;
    default:
      return ASKS_NO_WORKER.test(program) || serverOf(launch)?.daemon ? NO_CALL : UNKNOWN_CALL;
  }
}

function wrappedBy(launch: Launch): Launch {
  const words = afterOptions(launch.argv.slice(1), /^-[sku]$/);
  if (programOf(launch) === 'timeout') return { ...launch, argv: words.slice(1) };
  const start = words.findIndex(({ value }) => !value.includes('='));
  return {
    ...launch,
    argv: start === -1 ? [] : words.slice(start),
    environment: launch.environment.with(assignmentsAmong(words.slice(0, start))),
  };
}

function httpCallOf(launch: Launch, followsRedirects: boolean): Call {
  const { argv } = launch;
  const [, scheme, host, port, path = '/'] =
    argv.map(({ value }) => LOCAL_URL.exec(value)).find(Boolean) ?? [];
  const usesSocket = optionValues(argv, '--unix-socket').length > 0;
  if (host === undefined || !isKnownRoute(path) || usesSocket) return UNKNOWN_CALL;
  const given = optionValues(argv, '-H', '--header').map(({ value }) => {
    const [name = '', ...rest] = value.split(':');
    return [name.toLowerCase(), rest.join(':').trim()] as const;
  });
  const request = {
    port: Number(port ?? defaultPortOf(scheme)),
    path,
    headers: new Map([['host', host], ['user-agent', programOf(launch)], ...given]),
    isLocal: true,
  };
  return { type: 'http', request, followsRedirects };
}

/** A request's query does not choose the server that answers it. */
function isKnownRoute(path: string): boolean {
  return isKnown(path.replace(/\?.*/s, ''));
}
