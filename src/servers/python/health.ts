import { posix } from 'node:path';
import type { Image } from '../../container/image.ts';
import type { Launch } from '../../container/launch.ts';
import { optionValues } from '../../container/options.ts';
import type { Health, HealthCheck } from '../health.ts';
import { longWorkIn } from '../health/long-work.ts';
import { checkAmong, isSamePath } from '../health/routes.ts';
import { type Dialect, trace } from '../health/trace.ts';
import type { SyntaxNode } from '../syntax/syntax-node.ts';
import { argumentOf, calledNameOf, positionalsOf, stringsIn } from './calls.ts';
import { commandOf } from './command.ts';
import { dependenciesOfMiddleware } from './middleware.ts';
import type { Module } from './modules.ts';
import { routesIn } from './routes.ts';
import { modulesFor, nodesIn, type PythonSource, sourceOf } from './source.ts';
import { threadPoolAt } from './thread-pool.ts';

const APPLICATION = /^[A-Za-z_][\w.]*(:[\w.]+(\(.*\))?|\.[aw]sgi)$|\.py$/;
const STARTS_TASK = /^(Thread|Timer|Process|create_task|ensure_future|submit|add_task)$/;
const LISTENS =
  /^(uvicorn\.|waitress\.serve|flask\.Flask\(\)\.run|aiohttp\.web\.run_app)|\.(serve_forever|add_insecure_port)$/;

/** Reads a Python program, or the application that gunicorn, uvicorn or uWSGI is given. */
export async function readPythonHealth(launch: Launch, image: Image): Promise<Health | undefined> {
  const { type, target, args } = commandOf(launch);
  const isScript = type === 'script' && target.value.endsWith('.py');
  const folder = optionValues(args, '--app-dir', '--chdir').at(-1)?.value;
  const modules = await modulesFor(
    launch,
    image,
    folder ?? (isScript ? posix.dirname(target.value) : '.'),
  );
  const written = args
    .map(({ value }) => value.replace(/^--[\w-]+=/, ''))
    .filter((value) => APPLICATION.test(value) && !/conf(ig)?\.py$/.test(value));
  const own = isScript ? posix.basename(target.value) : target.value;
  const main =
    isScript || type === 'module'
      ? (modules.ofApplication(`${own}.__main__`) ?? modules.ofApplication(own))
      : undefined;
  // Django's settings are named by a variable, and by default lie beside its wsgi.py.
  const chosen = launch.environment.get('DJANGO_SETTINGS_MODULE');
  const settings = chosen
    ? [chosen.value]
    : written.map((name) => name.replace(/\.[aw]sgi\b.*/, '.settings'));
  const entry =
    main ??
    [...written, launch.environment.get('FLASK_APP')?.value ?? '-', ...settings]
      .map((name) => modules.ofApplication(name))
      .find(Boolean);
  if (!entry) return undefined;
  if (chosen) modules.ofApplication(chosen.value);
  // Django finds its URLs by names in its settings.
  for (const pattern of ['urls.py', '*/urls.py', '*/*/urls.py']) modules.matching(pattern);
  const source = sourceOf(modules, launch, { main });
  const dialect = dialectOf(source, main);
  return {
    checkAt(request) {
      const routes = routesIn(source, modules);
      const check = checkAmong(routes, request, dialect) ?? packagedCheckAt(source, request.path);
      return (
        check && {
          ...check,
          dependencies: [
            ...check.dependencies,
            ...dependenciesOfMiddleware(source, modules, dialect),
          ],
          sharedPool: threadPoolAt(request.path, routes, source, dialect),
        }
      );
    },
    workBeforeListening() {
      const steps = trace([...startupOf(source), entry.root], dialect);
      const startsItself = steps.some((step) => step.type === 'call' && LISTENS.test(step.origin));
      if (main && !startsItself) return undefined;
      return longWorkIn(steps, launch.environment, main && (({ origin }) => LISTENS.test(origin)));
    },
  };
}

function dialectOf({ names, values }: PythonSource, main: Module | undefined): Dialect {
  const functionsNamedBy = (node: SyntaxNode | undefined) => {
    const referent = names.of(node);
    return referent?.type === 'function' ? [referent.node] : [];
  };
  return {
    functionsNamedBy,
    calleesOf: (call) => functionsNamedBy(call.child('function')),
    originOf: (call) => names.calleeOf(call),
    startsTask: (node) => node.type === 'call' && STARTS_TASK.test(calledNameOf(node)),
    skips(node) {
      const { parent } = node;
      if (parent?.type !== 'if_statement' || node.field === 'condition') return false;
      if (!parent.child('condition')?.text.includes('__main__'))
        return values.isReached(node, parent) === false;
      return (node.field === 'consequence') !== (node.ancestor('module') === main?.root);
    },
  };
}

/** An ASGI server opens its port only once the application's startup handlers have finished. */
function startupOf(source: PythonSource): SyntaxNode[] {
  return nodesIn(source, 'call').flatMap((call) => {
    if (calledNameOf(call) === 'on_event' && stringsIn(call)[0] === 'startup')
      return call.parent?.parent?.child('definition') ?? [];
    const lifespan = source.names.of(argumentOf(call, 'lifespan'));
    if (lifespan?.type !== 'function') return [];
    const end = lifespan.node.find(['yield'])[0]?.start ?? 0;
    return lifespan.node.child('body')?.children.filter(({ start }) => start < end) ?? [];
  });
}

/** django-health-check asks whatever its installed apps name. */
function packagedCheckAt(source: PythonSource, path: string): HealthCheck | undefined {
  const strings = nodesIn(source, 'string_content');
  const route = strings
    .find(({ text }) => text === 'health_check.urls')
    ?.ancestor('call')
    ?.ancestor('call');
  const pattern = stringsIn(positionalsOf(route)[0])[0];
  if (pattern === undefined || !isSamePath(pattern.replace(/^\^/, ''), path)) return undefined;
  const database = strings.find(({ text }) => text === 'health_check.db');
  return {
    isServed: true,
    dependencies: database ? [{ title: 'the database', at: database.at }] : [],
  };
}
