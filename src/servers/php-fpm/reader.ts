import type { ServerReader } from '../server.ts';
import { phpImage, phpPackage, presumedPhpFiles } from './images.ts';

export const phpFpm: ServerReader = {
  name: 'php-fpm',
  remedies: { probes: 'answer them from pm.status_listen, or from a small second pool' },
  role: 'workers',
  programs: /^php-fpm[\d.]*$/,
  drainSignal: 'QUIT',
  daemon: { staysInForeground: /^(-\w*F|--nodaemonize)/, choreFlag: /^-[tv]+$/ },
  baseImage: phpImage,
  systemPackage: phpPackage,
  presumedFiles: presumedPhpFiles,
  read: async (launch, image) => (await import('./settings.ts')).readPhpFpm(launch, image),
};
