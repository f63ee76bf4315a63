import { isPlaceholder } from '../base/placeholder.ts';
import { splitAssignment } from '../container/environment.ts';
import type { Argument } from '../container/image.ts';
import { type Launch, programOf, serverOf } from '../container/launch.ts';
import { afterOptions, optionValues } from '../container/options.ts';
import { shellCallOf } from '../container/shell/scripts.ts';
import { isKnown, UNKNOWN } from '../container/text.ts';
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
const DEEPEST_SCRIPT = 1;
const UNKNOWN_CALL: Call = { type: 'unknown' };

/** @param own What runs in the probe's container. */
export function callsOf({ handler, field }: Probe, own: ContainerContents | undefined): Call[] {
  if (handler?.type === 'tcp' || handler?.type === 'grpc') return [];
  if (handler?.type === 'exec' && own) {
    return callsOfCommand(
      handler.command.map((value) => ({ value, at: field })),
      own,
    );
  }
  const host = field.get('httpGet', 'host').text();
  const isLocal = host === 'localhost' || host === '127.0.0.1';
  if (handler?.type !== 'http' || handler.port === undefined || (host && !isLocal))
    return [UNKNOWN_CALL];
  if (isPlaceholder(handler.path)) return [UNKNOWN_CALL];
  const given = field
    .get('httpGet', 'httpHeaders')
    .items()
    .map(
      (header) =>
        [
          header.get('name').text()?.toLowerCase() ?? '',
          header.get('value').text() ?? UNKNOWN,
        ] as const,
    );
  const headers = new Map([['user-agent', 'kube-probe/1'], ['accept', '*/*'], ...given]);
  return [
    {
      type: 'http',
      request: { port: handler.port, path: handler.path, headers, isLocal },
      followsRedirects: true,
    },
  ];
}

/** A shell or a script stands for the commands in it, if we can read them. */
function callsOfCommand(words: readonly Argument[], own: ContainerContents, depth = 0): Call[] {
  const [command, ...started] = own.commandsIn(words);
  if (!command) return [UNKNOWN_CALL];
  const call = callOf(command);
  const script = shellCallOf(command)?.script?.content;
  if (call.type !== 'unknown' || script === undefined || depth > DEEPEST_SCRIPT) return [call];

  const direct = started.flatMap((each) => {
    const inner = callOf(each);
    return inner.type === 'unknown' ? callsOfCommand(each.argv, own, depth + 1) : inner;
  });
  const substituted = [...script.matchAll(SUBSTITUTION)].flatMap(([, modern, old = '']) => {
    const shell = ['sh', '-c', modern ?? old].map((value) => ({ value, at: command.at }));
    return callsOfCommand(shell, own, depth + 1);
  });
  const calls = [...direct, ...substituted];
  // A script that could not be followed starts nothing either.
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
    case 'wget':
      return httpCallOf(
        launch,
        program === 'wget' || hasFlag(/^(-[a-zA-Z]*L[a-zA-Z]*|--location)$/),
      );
    case 'nc':
      return { type: hasFlag(/^-[a-z]*z/) ? 'none' : 'unknown' };
    case 'php':
      return { type: hasFlag(/^(-v|--version)$/) ? 'none' : 'unknown' };
    default:
      return {
        type: ASKS_NO_WORKER.test(program) || serverOf(launch)?.daemon ? 'none' : 'unknown',
      };
  }
}

function wrappedBy(launch: Launch): Launch {
  const words = afterOptions(launch.argv.slice(1), /^-[sku]$/);
  if (programOf(launch) === 'timeout') return { ...launch, argv: words.slice(1) };
  const start = words.findIndex(({ value }) => !value.includes('='));
  const variables = words
    .slice(0, start)
    .map(splitAssignment)
    .flatMap(([name, value]) => (value ? [[name, value] as const] : []));
  return {
    ...launch,
    argv: start === -1 ? [] : words.slice(start),
    environment: launch.environment.with(variables),
  };
}

function httpCallOf(launch: Launch, followsRedirects: boolean): Call {
  const { argv } = launch;
  const [, scheme, host, port, path = '/'] =
    argv.map(({ value }) => LOCAL_URL.exec(value)).find(Boolean) ?? [];
  const usesSocket = optionValues(argv, '--unix-socket').length > 0;
  if (host === undefined || !isKnown(path) || usesSocket) return UNKNOWN_CALL;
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
