import { testRule } from '../../../test/support/rule-tester.ts';
import { exec, phpPod, podWith } from '../../../test/support/servers.ts';
import { wrongStopSignal } from './wrong-stop-signal.ts';

const TIMEOUT = '[global]\nprocess_control_timeout = 20s';
const NGINX = 'FROM debian:12\nRUN apt-get install -y nginx\nCMD ["nginx", "-g", "daemon off;"]';
const hook = (script: string) => ({ lifecycle: { preStop: exec(script) } });
const running = (image: string, more = {}) => podWith([{ name: 'web', image, ...more }]);
const built = (dockerfile: string, more = {}) =>
  `${podWith([{ name: 'web', ...more }])}# Dockerfile\n${dockerfile}\n`;
const supervised = (program: string) =>
  built(`FROM php:8.3-fpm-alpine
RUN apk add nginx supervisor
COPY programs.conf /etc/supervisord.conf
CMD ["supervisord", "-n"]
# programs.conf
[program:server]
${program}`);

testRule(wrongStopSignal, {
  fires: {
    'a stop signal in the manifest, which is dropped': {
      yaml: built(NGINX, { lifecycle: { stopSignal: 'SIGQUIT' } }),
      severity: 'warning',
    },
    'the official php-fpm image as it comes': {
      yaml: running('php:8.3-fpm'),
      severity: 'warning',
      says: 'no process_control_timeout',
      affects: ['Deployment/web'],
    },
    'a timeout of 0': {
      yaml: phpPod({ pool: TIMEOUT.replace('20s', '0') }),
      severity: 'warning',
      at: 'process_control_timeout = 0',
    },
    'a hook that sends SIGQUIT, and no timeout': {
      yaml: running('php:8.3-fpm', hook('kill -QUIT 1')),
      severity: 'warning',
    },
    "Debian's nginx": {
      yaml: built(NGINX),
      severity: 'warning',
      says: ['gets SIGTERM', 'STOPSIGNAL'],
      at: 'CMD',
    },
    'uWSGI, which reloads': {
      yaml: built('FROM python:3.12\nCMD ["uwsgi", "--master", "--http-socket", ":8080"]'),
      severity: 'warning',
      says: 'gracefully_kill_them_all',
    },
    'uWSGI with an INI file': {
      yaml: built(
        'FROM python:3.12\nCOPY app.ini .\nCMD ["uwsgi", "app.ini"]\n# app.ini\n[uwsgi]\nmaster = true',
      ),
      severity: 'warning',
    },
    'gunicorn with the signal that suits nginx': {
      yaml: built('FROM python:3.12\nSTOPSIGNAL SIGQUIT\nCMD ["gunicorn", "app"]'),
      severity: 'warning',
      at: 'STOPSIGNAL',
    },
    'a hook that only sleeps': { yaml: built(NGINX, hook('sleep 5')), severity: 'warning' },
    'an nginx image from before it set SIGQUIT': {
      yaml: running('nginx:1.17'),
      severity: 'warning',
    },
    'supervisord, whatever the image sets': {
      yaml: supervised('command=php-fpm -F'),
      severity: 'warning',
      says: ['stopsignal=QUIT', 'and set process_control_timeout'],
    },
    'one server in two branches of a script': {
      yaml: built(
        'FROM php:8.3-fpm\nCMD if grep -q debug /mode; then exec php-fpm -e; else exec php-fpm; fi',
      ),
      severity: 'warning',
    },
  },
  fixes: {
    'an old nginx image with a native sleep': running('nginx:1.17', {
      lifecycle: { preStop: { sleep: { seconds: 7 } } },
    }),
    'an old nginx image with a hook that sleeps': running('nginx:1.17-alpine', hook('sleep 3')),
    'an old nginx image with a hook that does more': running('nginx:1.17', hook('touch /down')),
    'an old nginx image with settings of its own': running('nginx:1.17', {
      args: ['nginx', '-c', '/app/nginx.conf', '-g', 'daemon off;'],
    }),
    'an old nginx image that is not PID 1': running('nginx:1.17').replace(
      '"containers"',
      '"shareProcessNamespace":true,"containers"',
    ),
  },
  passes: {
    'uWSGI with the hook': built(
      'FROM python:3.12\nCMD ["uwsgi", "-M", "--hook-master-start", "unix_signal:15 gracefully_kill_them_all"]',
    ),
    'gunicorn with SIGTERM': built('FROM python:3.12\nCMD ["gunicorn", "app"]'),
    'puma with SIGINT': built('FROM ruby:3.3\nSTOPSIGNAL SIGINT\nCMD ["puma"]'),
    'the official nginx image': running('nginx:1.27-alpine'),
    'a timeout from a ConfigMap': phpPod({ pool: TIMEOUT }),
    'a timeout switched on with sed': built(
      "FROM php:8.3-fpm\nRUN sed -i 's/;process_control_timeout = 0/process_control_timeout = 10s/' /usr/local/etc/php-fpm.conf",
    ),
    'a timeout from a Secret': phpPod({
      pool: TIMEOUT.replace('20s', '${TIMEOUT}'),
      php: { envFrom: [{ secretRef: { name: 'app' } }] },
    }),
    'an unknown image, which may set both': phpPod({ php: { image: 'example.com/app:1' } }),
    'a hook that stops nginx': built(NGINX, hook('sleep 5; nginx -s quit')),
    'stopsignal under supervisord': supervised('command=nginx -g "daemon off;"\nstopsignal=QUIT'),
    'a signal that never arrives, which another rule reports': built(
      NGINX.replace(/CMD.*/, 'CMD nginx -g "daemon off;"'),
    ),
    'a Job': running('php:8.3-fpm').replace('Deployment', 'Job'),
  },
});
