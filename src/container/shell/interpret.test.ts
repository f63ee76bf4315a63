import { describe, expect, it } from 'vitest';
import { imageOf } from '../../../test/support/images.ts';
import { dedent } from '../../../test/support/manifests.ts';
import { SourceFile } from '../../base/source-file.ts';
import { formatCommand, textOfFile, UNKNOWN } from '../text.ts';
import { interpret } from './interpret.ts';

const IMAGE = imageOf({
  Dockerfile: 'FROM debian\nENV MODE=web\nCOPY . /app',
  'lib.sh': 'serve() { exec server "$@"; }\nPORT=80\n',
  'site.tpl': 'listen $PORT; root $document_root;\n',
  'setup.sh': '#!/bin/sh\necho "$1" >/out\nexit 0\n',
});

function follow(script: string, args = '') {
  const text = textOfFile(new SourceFile('start.sh', dedent(script)));
  const parameters = args
    .split(' ')
    .filter(Boolean)
    .map((value) => ({ value, at: text.at(0, 0) }));
  return interpret(text, { ...IMAGE, parameters, path: '/app/start.sh' });
}

/** What holds the foreground at each ending. */
function programsOf(script: string, args = '') {
  return follow(script, args).endings.map(
    ({ flow, foreground }) =>
      `${flow === 'exec' ? 'exec ' : ''}${(foreground?.argv ?? []).map(({ value }) => value.replaceAll(UNKNOWN, '…')).join(' ')}`,
  );
}

describe('an entrypoint that chooses by its arguments', () => {
  const SCRIPT = `
    #!/usr/bin/env bash
    set -Eeuo pipefail
    log() { echo "[$(date)] $*" >&2; }
    : "\${WORKERS:=2}"
    while [[ $# -gt 0 ]]; do
      case "$1" in
        --workers) WORKERS=$2; shift 2 ;;
        --quiet) shift; continue ;;
        *) break ;;
      esac
    done
    until pg_isready -q; do log waiting; sleep 1; done
    case "\${1:-$MODE}" in
      web | api) migrate || { log failed; exit 1; }; exec gunicorn -w "$WORKERS" app ;;
      work*) exec celery "\${@:2}" ;;
    esac
    exec "$@"`;

  it.each([
    ['', 'exec gunicorn -w 2 app'],
    ['--quiet --workers 8 api', 'exec gunicorn -w 8 app'],
    ['worker -Q mail', 'exec celery -Q mail'],
    ['bash -l', 'exec bash -l'],
  ])('given "%s"', (args, program) => expect(programsOf(SCRIPT, args)).toEqual([program]));

  it('is read the same with Windows line ends', () => {
    expect(programsOf(SCRIPT.replaceAll('\n', '\r\n'))).toEqual(['exec gunicorn -w 2 app']);
  });
});

it.each([
  ['if [ "${1#-}" != "$1" ]; then set -- server "$@"; fi; exec "$@"', '-v', ['exec server -v']],
  ['if [ "${1:0:1}" = - ]; then set -- server "$@"; fi; exec "$@"', 'other', ['exec other']],
  ['exec "${@:-server}"', 'a b', ['exec a b']],
  ['exec "${@:-server}"', '', ['exec server']],
  ['exec server ${FLAGS:-} ${DEBUG:+"-d"} "$EMPTY"x', '', ['exec server x']],
  ['a=1 b=$a; exec server $b', '', ['exec server 1']],
  ['exec 2>&1; server', '', ['server']],
  ['exec -c -a name server', '', ['exec server']],
  ['if [ "$(id -u)" = 0 ]; then exec gosu app a; fi; exec a', '', ['exec gosu app a', 'exec a']],
  ['if ready; then P=1; else P=2; fi; exec server $P', '', ['exec server …']],
  ['if false; then a; elif [ "$MODE" = web ]; then b; else c; fi', '', ['b']],
  ['[ -z "$MODE" ] && exec a; [ ! -f /app/lib.sh ] || exec b', '', ['exec b']],
  ['[ -f /run/flag ] && exec a; b', '', ['exec a', 'b']],
  ['case $MODE in web) ;& api) exec a ;; esac; b', '', ['exec a']],
  ['case $MODE in @(web|api)) exec a ;; esac; b', '', ['exec a', 'b']],
  ['for ((i = 0; i < 9; i++)); do ready && exec a; done; exit 1', '', ['exec a']],
  ['. /app/lib.sh; serve $PORT', '', ['exec server 80']],
  ['cd "$(dirname "$0")" && . ./lib.sh && serve', '', ['exec server']],
  ['D=$(cd "$(dirname "${BASH_SOURCE[0]}")/" && pwd); exec $D/a', '', ['exec /app/a']],
  ['. /run/secrets/env; exec server $TOKEN', '', ['exec server …']],
  ['export $(xargs </run/env); exec server $TOKEN', '', ['exec server …']],
  ['eval "exec server $MODE"', '', ['exec server web']],
  ['(cd /tmp; MODE=x); exec a $MODE $PWD', '', ['exec a web /']],
  ['cat /in | server | logger', '', ['server']],
  ['server; nginx -t; rm -f /lock', '', ['server']],
  ['if then', '', []],
  ['f() { f; }; f', '', []],
])('%s, given "%s"', (script, args, programs) => {
  expect(programsOf(script, args)).toEqual(programs);
});

it.each([
  ['a & b & exec c', ['a', 'b']],
  ['php-fpm -D; exec nginx', ['php-fpm -D']],
  ['php-fpm -D; if ready; then echo up; fi; exec nginx', ['php-fpm -D']],
  ['php-fpm -D; until ready; do sleep 1; done; exec nginx', ['php-fpm -D']],
  ['php-fpm -t; migrate; exec nginx', []],
  ['php-fpm & until [ -S /sock ]; do sleep 1; done; exec nginx', ['php-fpm']],
  ['seed; until ready; do sleep 1; done; exec server', []],
  ['while :; do sleep 6h & wait $!; nginx -s reload; done & exec nginx', []],
])('%s leaves %j in the background', (script, programs) => {
  const { endings } = follow(script);
  expect(endings.length).toBeGreaterThan(0);
  for (const { background } of endings)
    expect(background.map(({ argv }) => formatCommand(argv))).toEqual(programs);
});

it.each([
  ['echo a >/out; echo b >>/out', 'a\nb\n'],
  ['{ echo a; printf "%s\\n" b c; } | tee /out', 'a\nb\nc\n'],
  ['cat >/out <<EOF\n$MODE\nEOF', 'web\n'],
  ["cat >/out <<'EOF'\n$MODE\nEOF", '$MODE\n'],
  ['PORT=81 envsubst </app/site.tpl >/out', 'listen 81; root $document_root;\n'],
  ["echo ';a = 1' >/out; sed -ri 's/^;(a) = .*/\\1 = 2/' /out", 'a = 2\n'],
  ['echo a >/in; ln -s /in /out; echo b >/in', 'b\n'],
  ['/app/setup.sh made; exec server', 'made\n'],
  ['echo a >/out; if ready; then echo b >/out; fi', 'opaque'],
  ['echo a >/out; render >/out', 'opaque'],
  ['echo a >/out; rm -f /ou*', 'absent'],
])('%j writes %j', (script, expected) => {
  const entry = follow(script).files.lookUp('/out');
  expect(typeof entry === 'object' ? entry.content : entry).toBe(expected);
});
