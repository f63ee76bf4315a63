import type { ServerReader } from '../server.ts';

export const uwsgi: ServerReader = {
  name: 'uWSGI',
  remedies: {
    probes: 'probe its TCP port for liveness, or its stats server, which the master answers',
  },
  role: 'workers',
  programs: /^(py)?uwsgi([_-](core|python\d*))?$/,
  readHealth: async (...given) => (await import('../python/health.ts')).readPythonHealth(...given),
  read: async (...given) => (await import('./read.ts')).readUwsgi(...given),
};
