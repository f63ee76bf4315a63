// The arguments and variables that the model reads. Snapshots and reports keep these, and no others.
// A reader that comes to need another one adds it here; until then a snapshot has it as unknown.
import { isMemorySize } from './memory-settings.ts';
import { isPoolVariable } from './pool-variables.ts';

/** What is read of one program's arguments, besides the names of flags and the paths of scripts. */
export interface Usage {
  /** Flags whose values are read. */
  readonly values?: RegExp;
  /** Flags that take no value. They include clusters, such as `-ec`. */
  readonly switches?: RegExp;
  /** How many operands are read, counting from the first. */
  readonly operands?: number;
  /** Further operands that are read. */
  readonly words?: RegExp;
  /** Words that are read even after a flag that we do not know. */
  readonly anywhere?: RegExp;
  /** What the next operand is: the start of another command, or the text of a script. */
  readonly next?: 'command' | 'script';
}

const NUMBER_OR_VARIABLE = /^([\d.]+[smhd]?|infinity|\$[{(]?\w+[)}]?)$/;
const ANY_SWITCH = /^[-+]\w+$/;
const UWSGI_OPTIONS =
  /^--?(https?(11)?(-socket)?|(uwsgi-)?socket|[sp]|processes|workers|threads|protocol|ini|gevent|async(io)?|master|die-on-term|exit-on-reload|worker-reload-mercy)$/;

export const SHELL: Usage = { values: /^[-+]\w*[oO]$/, switches: ANY_SWITCH, operands: 1 };
const NODE: Usage = {
  values: /^(-r|--(require|import|(experimental-)?loader|run|project|tsconfig|env-file))$/,
  switches: /^--(enable|no|expose|trace)-[\w-]+$/,
  operands: 1,
};
const GUNICORN: Usage = {
  values: /^(-[bckw]|--(bind|config|worker-class|workers|threads|graceful-timeout|keep-alive))$/,
  switches: /^--(preload|reload)$/,
  operands: 1,
};
const JAVA: Usage = {
  values:
    /^(-cp|-classpath|--class-path|-[D-](spring\.profiles\.active|(management\.)?server\.port|server\.shutdown))$/,
  switches:
    /^-(jar|server|Xrs|Xm[nsx]\d+\w?|XX:([+-]\w+|(Max|Min|Initial)(RAM\w*|HeapSize)=[\d.]+\w?))$/,
};

const USAGES: readonly (readonly [programs: RegExp, usage: Usage])[] = [
  [/^(ba|da|a|z)?sh$/, SHELL],
  [
    /^(exec|env|nohup|busybox|command|cross-env|ddtrace-run|opentelemetry-instrument)$/,
    { next: 'command' },
  ],
  [
    /^(nice|stdbuf|chpst|setpriv)$/,
    { values: /^(-[nioeuU]|--re[ug]id)$/, switches: /^--\w+-groups$/, next: 'command' },
  ],
  [
    /^(tini(-static)?(-amd64|-arm64)?|docker-init|catatonit|dumb-init)$/,
    { values: /^(-[per]|--rewrite)$/, switches: /^(-[sgvwc]+|--single-child)$/, next: 'command' },
  ],
  [
    /^(gosu|su-exec|timeout|bundle|newrelic-admin)$/,
    { values: /^-[sk]$/, operands: 1, next: 'command' },
  ],
  [
    /^(poetry|pipenv|pdm|uv)$/,
    {
      values: /^(-C|--(directory|project|env-file))$/,
      switches: /^(-[mqv]|--(no-(sync|dev|cache|project)|frozen|locked|offline|active|module))$/,
      operands: 1,
      next: 'command',
    },
  ],
  [/^npx$/, { switches: /^(-y|--yes)$/, next: 'command' }],
  [
    /^(npm|yarn|pnpm)$/,
    {
      values:
        /^(-[CwF]|--(prefix|cwd|dir|script-shell|cache|(user|global)config|workspace|filter|update-notifier))$/,
      switches: /^(-s|--silent|--no-[\w-]+)$/,
      words: /^(run|run-script|exec|config|set|update-notifier(=\w+)?|true|false)$/,
      operands: 1,
    },
  ],
  [/^(node|nodejs|tsx|ts-node)$/, NODE],
  [/^next$/, { values: /^--keepAliveTimeout$/, operands: 2 }],
  [/^python[\d.]*$/, { switches: /^-[uBOEIsS]*m?$/, next: 'command' }],
  [
    /^(uvicorn|fastapi|hypercorn|waitress(-serve)?)$/,
    {
      values: /^--(app-dir|workers|timeout-keep-alive)$/,
      switches: /^--(reload|factory|call|(no-)?(proxy-headers|access-log))$/,
      operands: 1,
      anywhere: /^[A-Za-z_][\w.]*:(app|application|api|create_app)$/,
    },
  ],
  [
    /^(celery|flask|django(-admin)?|manage\.py)$/,
    {
      values: /^(-A|--(app|workdir|config|time-limit))$/,
      switches: /^--((no-?)?(reload|debug))$/,
      words: /^(worker|beat|multi|run|runserver|migrate|collectstatic)$/,
    },
  ],
  [/^gunicorn3?$/, GUNICORN],
  [
    /^(py)?uwsgi([_-](core|python\d*))?$/,
    {
      values: UWSGI_OPTIONS,
      switches: /^(-M|--(master|die-on-term|exit-on-reload))$/,
      anywhere: /^[\w./-]+\.(ini|ya?ml|xml|json)(:\w+)?$|^unix_signal:\d+ \w+$/,
    },
  ],
  [/^ruby[\d.]*$/, { values: /^-[IrC]$/, switches: /^(-[wSW]\d?|--y?jit)$/, next: 'command' }],
  [/^thrust$/, { next: 'command' }],
  [/^puma$/, { values: /^(-[bCeptw]|--(bind|config|environment|port|threads|workers))$/ }],
  [/^pumactl$/, { values: /^(-[Fe]|--(config-file|environment))$/, anywhere: /^start$/ }],
  [/^rails$/, { values: /^(-[epu]|--(environment|port|using))$/, words: /^s(erver)?$/ }],
  [/^rackup$/, { values: /^(-[Eps]|--(env|port|server))$/ }],
  [/^sidekiq$/, { values: /^(-[Ccert]|--(concurrency|config|environment|require|timeout))$/ }],
  [/^nginx(-debug)?$/, { values: /^-[cgs]$/ }],
  [
    /^php-fpm[\d.]*$/,
    {
      values: /^(-[ypc]|--(fpm-config|prefix|php-ini))$/,
      switches: /^-[FORt]+$/,
      anywhere: /^memory_limit=\w+$/,
    },
  ],
  [
    /^(apache2|httpd|apache2?ctl)$/,
    {
      values: /^-[dfk]$/,
      anywhere: /^(FOREGROUND|NO_DETACH)$/,
      switches: /^-D(FOREGROUND|NO_DETACH)$/,
    },
  ],
  [/^dotnet$/, { words: /^exec$/ }],
  [/^supervisord$/, { values: /^(-c|--configuration)$/ }],
  [
    /^(apt(-get)?|apk)$/,
    { anywhere: /^(update|install|add|apache2|nginx|php[\d.]*-fpm|supervisor|nodejs|npm|bash)$/ },
  ],
  [/^java$/, JAVA],
  [
    /^(curl|wget)$/,
    {
      switches: /^-[fsSLkIiqvO46]+-?$/,
      anywhere:
        /^(https?:\/\/|(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\])([:/]|$))|^(host|accept|user-agent|x-forwarded-(proto|host)): *\S+$/i,
    },
  ],
  [/^cgi-fcgi$/, { values: /^-connect$/, switches: /^-bind$/ }],
  [/^nc$/, { switches: /^-[zvnw]+\d*$/ }],
  [/^(sleep|exit|return|shift|wait)$/, { switches: ANY_SWITCH, words: NUMBER_OR_VARIABLE }],
  [/^(kill|killall|pkill|pidof|pgrep)$/, { switches: ANY_SWITCH, words: /^[\w${}-]+$/ }],
  [/^set$/, { values: /^[-+]\w*o$/, switches: ANY_SWITCH }],
  [
    /^trap$/,
    { words: /^((SIG)?(TERM|INT|QUIT|HUP|EXIT|ERR|WINCH|CHLD|USR[12])|\d\d?)$/, next: 'script' },
  ],
  [/^(\[\[?|test)$/, { switches: /^-[a-z]{1,2}$/, words: /^\$\{?\w+\}?$/ }],
  [/^(cd|source|\.|for|function)$/, { operands: 1 }],
];

export function usageOf(program: string): Usage | undefined {
  return USAGES.find(([programs]) => programs.test(program))?.[1];
}

export const SCRIPT_PATH =
  /^(?:\$\{?\w+\}?)?[\w./-]*\w\.([cm]?[jt]s|py|rb|php|sh|jar|dll|ini|conf)$|^\/(dev|proc)\/[\w/]+$|^(@|[\w./-]*\/)?seatrial-runtime\/[\w./-]+$/;

/** A setting of PostgreSQL, as it follows `-c`. */
export const CONNECTION_LIMIT = /^max_connections=\d{1,5}$/;

/** Flags and variables of any program that say where it listens, or how long it takes to stop. */
const TIMING_OR_PORT =
  /shutdown|before[-_](exit|stop)|termination|sigterm|drain|term[-_]timeout|grace|lame[-_]?duck|^EXIT_ON_ZERO|^SEATRIAL_|^KEEP_ALIVE_TIMEOUT$|^NEXT_MANUAL_SIG_HANDLE$|^-*port$/i;
const QUANTITY =
  /^(\d{1,6}(\.\d+)?(ms|[smh])?|\d\d?:\d\d:\d\d|true|false|graceful|immediate|\$[{(]?[A-Z_]+[)}]?)$/;

/** Flags and variables of any program that say where it keeps its data, its pid file or its socket. */
const PLACE_OF_FILES =
  /^PGDATA$|data[-_.]?(dir|directory|path|home)(_list)?$|(path|paths|directories)[._]data$|dbpath$|log[._]dirs?$|mnesia_(base|dir)$|(tsdb|engine|storage)[-_.]path$|(jenkins|solr)_home$|^--(dir|store|store_dir)$|pid[-_.]?(file|path)?$/i;

export function isReadQuantity(name: string, value: string): boolean {
  if (/^\/[\w./-]*$/.test(value) && PLACE_OF_FILES.test(name)) return true;
  if (/^\d{1,5}$/.test(value) && isPoolVariable(name.replaceAll('-', '_'))) return true;
  // These are the cluster autoscaler's.
  if (name.startsWith('--skip-nodes-with-')) return /^(true|false)$/.test(value);
  return isMemorySize(name, value) || (TIMING_OR_PORT.test(name) && QUANTITY.test(value));
}

const READ_VARIABLE =
  /^(PATH|HOME|PORT|WEB_CONCURRENCY|(APP|RACK|RAILS)_ENV|(PUMA_|RAILS_)?MAX_THREADS|PUMA_PERSISTENT_TIMEOUT|(THRUSTER_)?(HTTP|TARGET)_PORT|FCGI_CONNECT|PHPRC|PHP_INI_SCAN_DIR|DUMB_INIT_SETSID|NO_UPDATE_NOTIFIER|CI|NODE_ENV|SPRING_PROFILES_ACTIVE|(MANAGEMENT_)?SERVER_PORT|(DOTNET|ASPNETCORE)_ENVIRONMENT|npm_config_(update.notifier|cache|(user|global)config|script.shell))$/i;

const PYTHON_VARIABLE =
  /^(PYTHONPATH|FLASK_(APP|DEBUG)|DJANGO_SETTINGS_MODULE|UVICORN_(APP|APP_DIR|TIMEOUT_KEEP_ALIVE)|CELERY_(APP|WORKDIR|CONFIG_MODULE)|REMAP_SIGTERM)$/;

/** The variables by which an injector of sidecars makes them native. */
const INJECTOR_VARIABLE =
  /^(ENABLE_NATIVE_SIDECARS|NATIVE_SIDECAR_ENABLED|KUMA_EXPERIMENTAL_SIDECAR_CONTAINERS)$/;

export function isReadVariable(name: string, value: string): boolean {
  const uwsgiOption = /^UWSGI_(.*)/.exec(name)?.[1]?.toLowerCase().replaceAll('_', '-');
  return (
    READ_VARIABLE.test(name) ||
    PYTHON_VARIABLE.test(name) ||
    INJECTOR_VARIABLE.test(name) ||
    isReadQuantity(name, value) ||
    (uwsgiOption === 'hook-master-start' && /^unix_signal:\d+ \w+$/.test(value)) ||
    (uwsgiOption !== undefined && UWSGI_OPTIONS.test(`--${uwsgiOption}`))
  );
}

/** Variables that hold further arguments of a program. */
export const ARGUMENT_VARIABLES: ReadonlyMap<string, Usage> = new Map([
  ['JAVA_TOOL_OPTIONS', JAVA],
  ['JDK_JAVA_OPTIONS', JAVA],
  ['_JAVA_OPTIONS', JAVA],
  ['JAVA_OPTS', JAVA],
  ['NODE_OPTIONS', { ...NODE, operands: 0 }],
  ['GUNICORN_CMD_ARGS', { ...GUNICORN, operands: 0 }],
]);
