import type { ServerReader } from '../server.ts';
import { phpImage, phpPackage, presumedPhpFiles } from './images.ts';

export const phpFpm: ServerReader = {
  name: 'php-fpm',
  role: 'workers',
  programs: /^php-fpm[\d.]*$/,
  drainSignal: 'QUIT',
  daemon: { staysInForeground: /^(-\w*F|--nodaemonize)/, choreFlag: /^-[tv]+$/ },
  baseImage: phpImage,
  systemPackage: phpPackage,
  presumedFiles: presumedPhpFiles,
  read: async (launch, image) => (await import('./settings.ts')).readPhpFpm(launch, image),
};
