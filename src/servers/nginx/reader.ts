import type { ServerReader } from '../server.ts';
import { nginxImage, nginxPackage, presumedNginxFiles, summaryOfNginxScript } from './images.ts';

/** What `nginx -s` sends to the master process. */
const SIGNALS = new Map([
  ['quit', 'QUIT'],
  ['stop', 'TERM'],
]);

export const nginx: ServerReader = {
  name: 'nginx',
  role: 'proxy',
  programs: /^nginx(-debug)?$/,
  isAlsoFlagValue: true,
  drainSignal: 'QUIT',
  daemon: {
    staysInForeground: /daemon\s+off/,
    choreFlag: /^-q?[tTsvV]+q?$/,
    signalSentBy: (args) => SIGNALS.get(/-s (\w+)/.exec(args)?.[1] ?? ''),
    // The command finds the master by the pid file that the default settings name.
    drainCommandFor: (args) => (/(^| )-[cp]|\bpid /.test(args) ? undefined : 'nginx -s quit'),
  },
  baseImage: nginxImage,
  summaryOfScript: summaryOfNginxScript,
  systemPackage: nginxPackage,
  presumedFiles: presumedNginxFiles,
  read: async (launch) => (await import('./facts.ts')).readNginx(launch),
};
