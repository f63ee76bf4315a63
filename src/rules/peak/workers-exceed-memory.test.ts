import { testRule } from '../../../test/support/rule-tester.ts';
import { phpPod, podWith } from '../../../test/support/servers.ts';
import { workersExceedMemory } from './workers-exceed-memory.ts';

const limited = (memory: string) => ({ resources: { limits: { memory } } });
const pod = (pool: string, memory?: string, php = {}) =>
  phpPod({ pool, php: { ...(memory && limited(memory)), ...php } });
const built = (memory: string, steps: string) =>
  `${podWith([{ name: 'web', ...limited(memory) }])}# Dockerfile\nFROM php:8.3-fpm\n${steps}\n`;
const FROM_VARIABLE = 'pm.max_children = ${WORKERS}';
const UNKNOWN_IMAGE = { image: 'example.com/app:1' };

testRule(workersExceedMemory, {
  fires: {
    "PHP's default limit": {
      yaml: pod('pm.max_children = 50', '1Gi'),
      severity: 'warning',
      says: ['may take 6400Mi', 'killed at 1Gi', 'at most 8 workers'],
      at: 'pm.max_children = 50',
      affects: ['Deployment/web'],
    },
    'two pools together': {
      yaml: pod('pm.max_children = 8\n[spare]\nlisten = 9001\npm.max_children = 2', '1Gi'),
      severity: 'warning',
      says: 'at most 6 workers',
    },
    'a number from a variable': {
      yaml: pod(FROM_VARIABLE, '1Gi', { env: [{ name: 'WORKERS', value: '9' }] }),
      severity: 'warning',
    },
    'both numbers given, in an unknown image': {
      yaml: pod('pm.max_children = 4\nphp_admin_value[memory_limit] = 512M', '1Gi', UNKNOWN_IMAGE),
      severity: 'warning',
    },
    'a limit from a LimitRange': {
      yaml: `${pod('')}---\n{kind: LimitRange, spec: {limits: [{type: Container, default: {memory: 256Mi}}]}}`,
      severity: 'warning',
      says: 'from a LimitRange',
    },
    'php.ini changed with sed': {
      yaml: built(
        '2Gi',
        `RUN cp "$PHP_INI_DIR/php.ini-production" "$PHP_INI_DIR/php.ini" && sed -i 's/memory_limit = 128M/memory_limit = 1G/' "$PHP_INI_DIR/php.ini"`,
      ),
      severity: 'warning',
      says: 'each may use 1Gi',
    },
    'hundreds of workers': {
      yaml: pod('pm.max_children = 500'),
      severity: 'warning',
      says: 'up to 500 workers',
    },
  },
  passes: {
    'an exact fit': pod('pm.max_children = 8', '1Gi'),
    'no limit on the container': pod('pm.max_children = 50'),
    'no limit in PHP': pod('php_admin_value[memory_limit] = -1', '256Mi'),
    'a number that we do not have': pod(FROM_VARIABLE, '128Mi', {
      envFrom: [{ secretRef: { name: 'app' } }],
    }),
    "an unknown image's php.ini": pod('pm.max_children = 50', '1Gi', UNKNOWN_IMAGE),
    "an unknown image's number of workers": pod(
      'php_admin_value[memory_limit] = 512M',
      '1Gi',
      UNKNOWN_IMAGE,
    ),
    'a lower limit written with echo': built(
      '512Mi',
      'RUN echo "memory_limit=64M" > $PHP_INI_DIR/conf.d/memory.ini',
    ),
    'one server in two branches of a script': built(
      '640Mi',
      'COPY start.sh /\nCMD ["/start.sh"]\n# start.sh\n#!/bin/sh\nif grep -q debug /mode; then exec php-fpm -e; else exec php-fpm; fi',
    ),
    'the image running something else': pod('pm.max_children = 500', '1Gi', {
      command: ['php', 'worker.php'],
    }),
  },
});
