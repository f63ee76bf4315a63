/** What a program does about the pid file or socket that it left behind when it was killed. */
export interface StaleFileHandling {
  readonly program: RegExp;
  /** What it says as it exits. It is absent for a program that replaces the file and starts. */
  readonly refusal?: string;
  /** The flags that name its pid file. */
  readonly flags?: readonly string[];
  /** The pid file that it may write unasked, from its working directory. */
  readonly byDefault?: string;
  /** The file that locks its version, and the versions that may write no pid file in production. */
  readonly defaultUntil?: { readonly file: string; readonly droppedIn: RegExp };
  /** Matches the subcommand that starts its server, if it has others. */
  readonly serves?: RegExp;
  /** The folders of its settings files. */
  readonly settings?: readonly string[];
  /** Matches the sockets in its settings files. */
  readonly sockets?: RegExp;
}

/**
 * A program in a container gets the same pid at each start, so one that only asks whether the pid in
 * the file is alive finds itself.
 */
export const STALE_FILE_HANDLING: readonly StaleFileHandling[] = [
  // check_pid! in rack/server.rb, which `rails server` inherits.
  {
    program: /^rails$/,
    refusal: 'A server is already running',
    flags: ['-P', '--pid'],
    byDefault: 'tmp/pids/server.pid',
    defaultUntil: { file: 'Gemfile.lock', droppedIn: /^ {4}railties \((7\.[1-9]|[89]|\d\d)/m },
    serves: /^s(erver)?$/,
  },
  { program: /^rackup$/, refusal: 'A server is already running', flags: ['-P', '--pid'] },
  // keepalived/core/pidfile.c
  {
    program: /^keepalived$/,
    refusal: 'daemon is already running',
    flags: ['-p', '--pid'],
    byDefault: '/run/keepalived.pid',
  },
  // src/core/ngx_connection.c binds a socket without removing the file first.
  {
    program: /^(nginx|openresty)$/,
    refusal: 'Address already in use',
    settings: ['/etc/nginx'],
    sockets: /^[^#\n]*?\blisten\s+unix:([^\s;]+)/gm,
  },
  // These overwrite the file, lock it, or know their own pid in it.
  {
    program:
      /^(gunicorn|uvicorn|puma|sidekiq|uwsgi|haproxy|envoy|postgres|mysqld|mariadbd|mongod|supervisord|(redis|valkey)-server|php-fpm.*|nats-server)$/,
  },
];
