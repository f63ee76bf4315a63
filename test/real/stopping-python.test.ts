import { it } from 'vitest';
import { IS_WHOLE } from '../support/sample.ts';
import { expectStopping, pathWith, type StoppingCase } from '../support/stopping.ts';

/** conda-forge has the runners and today's servers. Debian's Python has grpcio, Flask, Django and Celery. */
const CONDA = { PATH: pathWith('python'), UV_OFFLINE: '1', UV_NO_CACHE: '1' };
const MORE = {
  PATH: pathWith('python-servers'),
  PDM_CHECK_UPDATE: 'false',
};

const PRELUDE = `
import asyncio, os, signal, sys, threading, time
PORT = int(os.environ["PORT"])
def work(*_):
    open("started", "w").close()
    time.sleep(1)
    open("finished", "w").close()
    return b"ok"
`;
const onTerm = (call) => `signal.signal(signal.SIGTERM, lambda *_: ${call})`;

const HTTP = (server, handler = '') => `
import http.server
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        work()
        self.send_response(200)
        self.end_headers()
server = http.server.${server}(("127.0.0.1", PORT), Handler)
${handler}
server.serve_forever()`;
const SHUTS_DOWN = onTerm('threading.Thread(target=server.shutdown).start()');

/** The client is in the same process, and creates `finished` only if its call was answered. */
const GRPC = (handler) => `
import grpc
from concurrent.futures import ThreadPoolExecutor
def slow(*_):
    open("started", "w").close()
    time.sleep(1)
    return b"ok"
server = grpc.server(ThreadPoolExecutor(2))
server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("a", {"b": grpc.unary_unary_rpc_method_handler(slow)})])
server.add_insecure_port(f"127.0.0.1:{PORT}")
server.start()
${handler}
def ask():
    grpc.insecure_channel(f"127.0.0.1:{PORT}").unary_unary("/a/b")(b"")
    open("finished", "w").close()
threading.Thread(target=ask).start()
server.wait_for_termination()`;

const LOOP = (handler) => `
class Queue:
    def brpop(self): return 1
done = threading.Event()
${handler}
queue = [Queue()][0]
while not done.is_set():
    work(queue.brpop())`;

const ASGI = `
async def app(scope, receive, send):
    if scope["type"] != "http": return
    await asyncio.to_thread(work)
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": b"ok"})
`;
const FLASK = 'import flask\napp = flask.Flask("a")\napp.route("/work")(lambda: work())\n';
const DJANGO = `
from django.conf import settings
from django.core.management import execute_from_command_line
from django.http import HttpResponse
from django.urls import path
settings.configure(ROOT_URLCONF=__name__, SECRET_KEY="a", ALLOWED_HOSTS=["*"])
urlpatterns = [path("work", lambda _: HttpResponse(work()))]
execute_from_command_line([*sys.argv, str(PORT)][: 4 if "--noreload" in sys.argv else 3])`;
const CELERY = `
from celery import Celery, signals
app = Celery("main", broker="memory://")
@app.task
def job():
    open("started", "w").close()
    # The worker polls this broker, and notices a signal only between two polls.
    time.sleep(5)
    open("finished", "w").close()
signals.worker_ready.connect(lambda **_: job.delay(), weak=False)`;
const AIOHTTP = `
from aiohttp import web
async def get(_): return web.Response(body=await asyncio.to_thread(work))
app = web.Application()
app.router.add_get("/work", get)
web.run_app(app, host="127.0.0.1", port=PORT)`;
const TORNADO = `
import tornado.ioloop, tornado.web
class Handler(tornado.web.RequestHandler):
    def get(self): self.write(work())
tornado.web.Application([("/work", Handler)]).listen(PORT, "127.0.0.1")
tornado.ioloop.IOLoop.current().start()`;

const STAYS = { outcome: 'stays', rule: 'no-signal-handler' };
const DIES = { outcome: 'cuts', rule: 'no-signal-handler' };
const CUTS = { outcome: 'cuts', rule: 'abrupt-shutdown' };
const FINISHES = { outcome: 'finishes' };
const WORKER = { isWorker: true };
const WORKS = 'celery -A main worker -c 1';
const UVICORN = 'exec uvicorn main:app --port $PORT';
const PROJECT =
  '# pyproject.toml\n[project]\nname = "a"\nversion = "1"\nrequires-python = ">=3.9"\n';

type Case = [
  title: string,
  source: string,
  given: Partial<StoppingCase> & { command?: string; lines?: string },
];

const ALWAYS: Case[] = [
  ['http.server with no handler', HTTP('ThreadingHTTPServer'), STAYS],
  ['http.server that exits', HTTP('ThreadingHTTPServer', onTerm('sys.exit()')), CUTS],
  ['http.server that shuts down', HTTP('HTTPServer', SHUTS_DOWN), FINISHES],
  ['grpcio with no grace', GRPC(onTerm('server.stop(0)')), { ...CUTS, ...WORKER }],
  ['grpcio with a grace', GRPC(onTerm('server.stop(20)')), { ...FINISHES, ...WORKER }],
  ['a loop that exits', LOOP(onTerm('sys.exit()')), { ...CUTS, ...WORKER }],
  ['a loop with a flag', LOOP(onTerm('done.set()')), { ...FINISHES, ...WORKER }],
  ['uvicorn', ASGI, { ...FINISHES, command: UVICORN, variables: CONDA }],
  [
    'uv with no handler',
    HTTP('HTTPServer'),
    { ...DIES, command: 'uv run main.py', variables: CONDA },
  ],
];

const FURTHER: Case[] = [
  ['daemon threads', HTTP('ThreadingHTTPServer', SHUTS_DOWN), CUTS],
  ['shutdown() in the handler', HTTP('HTTPServer', onTerm('server.shutdown()')), STAYS],
  ['SIGINT with no handler', HTTP('HTTPServer'), { ...CUTS, lines: 'STOPSIGNAL SIGINT' }],
  ['grpcio with no handler', GRPC(''), { ...STAYS, ...WORKER }],
  ['grpcio that exits', GRPC(onTerm('sys.exit()')), { ...FINISHES, ...WORKER }],
  ["Debian's uvicorn", ASGI, { ...FINISHES, command: UVICORN.replace('exec', 'exec python3 -m') }],
  ['Flask', `${FLASK}app.run(port=PORT)`, STAYS],
  ['Flask with its reloader', `${FLASK}app.run(port=PORT, debug=True)`, CUTS],
  ['flask run', FLASK, { ...STAYS, command: 'exec flask --app main run -p $PORT' }],
  ['runserver', DJANGO, { ...CUTS, command: 'python3 main.py runserver' }],
  ['runserver --noreload', DJANGO, { ...STAYS, command: 'python3 main.py runserver --noreload' }],
  [
    'uvicorn with workers',
    ASGI,
    { ...FINISHES, command: `${UVICORN} --workers 2`, variables: CONDA },
  ],
  [
    'uvicorn with its reloader',
    ASGI,
    { ...FINISHES, command: `${UVICORN} --reload`, variables: CONDA },
  ],
  [
    'uvicorn on SIGQUIT',
    ASGI,
    {
      outcome: 'stays',
      rule: 'wrong-stop-signal',
      command: UVICORN,
      lines: 'STOPSIGNAL SIGQUIT',
      variables: CONDA,
    },
  ],
  [
    'uvicorn in a thread',
    `${ASGI}import uvicorn\ndef serve(): uvicorn.run(app, port=PORT)\nthread = threading.Thread(target=serve)\nthread.start()\nthread.join()`,
    { ...STAYS, variables: CONDA },
  ],
  ['Celery', CELERY, { ...FINISHES, ...WORKER, command: WORKS }],
  [
    'Celery on SIGQUIT',
    CELERY,
    {
      outcome: 'cuts',
      rule: 'wrong-stop-signal',
      ...WORKER,
      command: WORKS,
      lines: 'STOPSIGNAL SIGQUIT',
    },
  ],
  [
    'Celery with REMAP_SIGTERM',
    CELERY,
    { ...CUTS, ...WORKER, command: WORKS, lines: 'ENV REMAP_SIGTERM=SIGQUIT' },
  ],
  [
    'uv with uvicorn',
    ASGI,
    { ...FINISHES, command: UVICORN.replace('exec', 'exec uv run'), variables: CONDA },
  ],
  [
    'poetry',
    `${HTTP('HTTPServer')}\n${PROJECT}`,
    { ...STAYS, command: 'poetry run python main.py', variables: CONDA },
  ],
  [
    'pdm',
    `${HTTP('HTTPServer')}\n${PROJECT}`,
    { ...DIES, command: 'pdm run main.py', variables: MORE },
  ],
  [
    'opentelemetry-instrument',
    HTTP('HTTPServer'),
    { ...STAYS, command: 'opentelemetry-instrument python main.py', variables: MORE },
  ],
  ['aiohttp', AIOHTTP, { ...FINISHES, variables: MORE }],
  ['Tornado', TORNADO, { ...STAYS, variables: MORE }],
  [
    'Hypercorn',
    ASGI,
    { ...FINISHES, command: 'exec hypercorn main:app -b 127.0.0.1:$PORT', variables: MORE },
  ],
  [
    'waitress',
    `${FLASK}import waitress\nwaitress.serve(app, host="127.0.0.1", port=PORT)`,
    { ...STAYS, variables: MORE },
  ],
];

it.concurrent.for(IS_WHOLE ? [...ALWAYS, ...FURTHER] : ALWAYS)(
  '%s',
  ([, source, given], { expect }) => {
    const { command = 'python3 main.py', lines = '' } = given;
    const written = command.startsWith('exec ') ? command : JSON.stringify(command.split(' '));
    const files = `# Dockerfile\nFROM python:3.13-slim\nCOPY . .\n${lines}\nCMD ${written}\n# main.py${PRELUDE}${source}\n`;
    return expectStopping({ ...given, files }, expect);
  },
);
