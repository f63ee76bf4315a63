import { testRule } from '../../../test/support/rule-tester.ts';
import { startNotRepeatable } from './start-not-repeatable.ts';

const CLAIM = 'persistentVolumeClaim: {claimName: data}';
const CLONE = 'git clone --depth 1 https://git.example.com/site.git';
const running = (script: string, volume = CLAIM, list = 'initContainers', flag = '-c') =>
  `{kind: Deployment, spec: {template: {spec: {volumes: [{name: data, ${volume}}], ${list}: [{name: web, image: 'alpine:3.21.0', command: [sh, ${flag}, '${script}'], volumeMounts: [{name: data, mountPath: /data}]}]}}}}`;
const warns = (yaml: string, says: string) => ({ yaml, severity: 'warning' as const, says });

testRule(startNotRepeatable, {
  fires: {
    'a clone into a claim': warns(running(`${CLONE} /data`), 'git clone'),
    'a clone into the current folder': warns(running(`cd /data && ${CLONE} && ls`), 'git clone'),
    'a step under set -e': warns(running('set -eu; mkdir /data/a; ls'), 'mkdir -p'),
    'a shell with -e': warns(running('ln -s /a /data/a; ls', CLAIM, undefined, '-ec'), 'ln -sfn'),
    'an emptyDir under the main container': warns(
      running('mkdir /data/a && exec server', 'emptyDir: {}', 'containers'),
      'outlives the container',
    ),
  },
  fixes: {
    'a command with no shell': running('').replace(/command: \[.*?\]/, 'command: [mkdir, /data/a]'),
    'two commands in one script': running('set -e; mkdir /data/a; mkdir /data/b'),
  },
  passes: {
    'an emptyDir under an init container': running(`${CLONE} /data`, 'emptyDir: {}'),
    'a test before it': running(`[ -d /data/.git ] || ${CLONE} /data`),
    'a test that must hold': running(`test ! -d /data/.git && ${CLONE} /data`),
    'a branch': running(`set -e; if grep -q a /b; then ${CLONE} /data; fi`),
    'a test in a subshell': running(`(ls /data/.git) || ${CLONE} /data`),
    'a fallback': running(`${CLONE} /data && ls || true`),
    'a script that goes on': running('mkdir /data/a; ls'),
    'a list that set -e does not stop at': running('set -e; mkdir /data/a && ls; ls'),
    'a removal': running(`rm -rf /data/site && ${CLONE} /data/site`),
    'options that allow it': running('mkdir -vp /data/a && ln -sf /a /data/b'),
    'a path off the volume': running('mkdir /tmp/a && ln -s /data/a /tmp/b'),
  },
});
