import { pathsOfLaunch } from '../../container/shell/paths.ts';
import { recipeFor } from '../recipe.ts';
import type { ServerReader } from '../server.ts';
import { consoleScriptOf } from './projects.ts';

export const python: ServerReader = {
  name: 'Python',
  remedies: {
    // A script that serves HTTP seldom shows which server it starts, and uvicorn is the usual one.
    stopping: `${recipeFor('uvicorn')} for uvicorn`,
    grpc: recipeFor('python'),
  },
  role: 'application',
  programs: /^(python[\d.]*|pypy3?|flask|django-admin|hypercorn|locust|waitress-serve)$/,
  isAlsoFlagValue: true,
  runsTools: true,
  // A build's installer writes a console script, so a program that we see as a file is none.
  recognises: (launch, image) =>
    image.system.isBuiltHere === true &&
    !pathsOfLaunch(launch).some((path) => launch.files.has(path)) &&
    consoleScriptOf(launch, image) !== undefined,
  readHealth: async (...given) => (await import('./health.ts')).readPythonHealth(...given),
  read: async (...given) => (await import('./read.ts')).readPython(...given),
};
