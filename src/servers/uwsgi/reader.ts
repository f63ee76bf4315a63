import type { ServerReader } from '../server.ts';

export const uwsgi: ServerReader = {
  name: 'uWSGI',
  role: 'workers',
  programs: /^uwsgi$/,
  read: async (launch) => (await import('./settings.ts')).readUwsgi(launch),
};
