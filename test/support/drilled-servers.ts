// The source of the real servers that test/real/drill-servers.test.ts drills. Each holds the lines of
// docs/stopping.md as they are printed, and its arguments choose between those and a fault.
import { GO_RECIPE, goFile, ON_TERM } from './go-cases.ts';
import { recipeOf, recipesOf } from './recipe-drill.ts';

const [GRPC_JS_RECIPE, GRPC_GO_RECIPE] = recipesOf('gRPC streams');

const GO = `${GO_RECIPE}
func main() {
  address := "127.0.0.1:" + os.Getenv("PORT")
  if len(os.Args) > 2 { address = os.Args[2] }
  routes := http.NewServeMux()
  routes.HandleFunc("/", func(http.ResponseWriter, *http.Request) {})
  routes.HandleFunc("/slow", func(http.ResponseWriter, *http.Request) { time.Sleep(300 * time.Millisecond) })
  pool := make(chan bool, 2)
  routes.HandleFunc("/pool", func(http.ResponseWriter, *http.Request) {
    pool <- true
    time.Sleep(200 * time.Millisecond)
    <-pool
  })
  switch os.Args[1] {
  case "recipe":
    serve(address, routes)
  case "no-handler":
    http.ListenAndServe(address, routes)
  case "shutdown":
    ${ON_TERM}
    server := &http.Server{Addr: address, Handler: routes}
    go server.ListenAndServe()
    <-ctx.Done()
    server.Shutdown(context.Background())
  }
}`;

const GRPC_GO = `
func main() {
  ${ON_TERM}
  stopping := context.Background()
  if os.Args[1] == "recipe" { stopping = ctx }
  server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
    if method, _ := grpc.MethodFromServerStream(stream); method == "/shop.Orders/Get" {
      time.Sleep(300 * time.Millisecond)
      return stream.SendMsg(&empty.Empty{})
    }
    updates := make(chan *empty.Empty, 1)
    updates <- &empty.Empty{}
    for {
      ${GRPC_GO_RECIPE}
    }
  }))
  grpc_health_v1.RegisterHealthServer(server, health.NewServer())
  listener, _ := net.Listen("tcp", "127.0.0.1:" + os.Getenv("PORT"))
  go server.Serve(listener)
  <-ctx.Done()
  if os.Args[1] == "stop" { server.Stop() } else { server.GracefulStop() }
}`;

const ASGI = `
import asyncio, time

async def app(scope, receive, send):
    if scope["type"] != "http":
        return
    is_stream = scope["path"] == "/events"
    if scope["path"] == "/blocking":
        time.sleep(0.1)
    if scope["path"] == "/threaded":
        await asyncio.to_thread(time.sleep, 0.1)
    headers = [(b"content-type", b"text/event-stream" if is_stream else b"text/plain")]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": b"data: ok\\n\\n", "more_body": is_stream})
    while is_stream and (await receive())["type"] != "http.disconnect":
        pass
`;

const WSGI = `
import time

def app(environ, respond):
    environ["wsgi.input"].read()
    time.sleep(0.1 if environ["PATH_INFO"] == "/slow" else 0)
    respond("200 OK", [("Content-Length", "2")])
    return [b"ok"]
`;

const RACK = `
SECONDS = { "/slow" => 0.1, "/report" => 5 }
run ->(env) { sleep SECONDS.fetch(env["PATH_INFO"], 0); [200, {}, ["ok"]] }
`;

/** Returns the lines that install the recipe, or the handler that the first argument names. */
const stops = (recipe: string, handlers: Record<string, string>) => `
const way = process.argv[2];
if (way === 'recipe') {
${recipe}
}
${Object.entries({ exit: 'process.exit()', ...handlers })
  .map(([name, code]) => `if (way === '${name}') process.on('SIGTERM', () => ${code});`)
  .join('\n')}
`;

const GRPC_JS = `
const grpc = require('@grpc/grpc-js');
const server = new grpc.Server();
const same = (bytes) => bytes;
const offer = (path, type, handler) => server.register(path, handler, same, same, type);
const SERVING = Buffer.of(8, 1);
offer('/grpc.health.v1.Health/Check', 'unary', (_, reply) => reply(null, SERVING));
offer('/shop.Orders/Get', 'unary', (_, reply) => setTimeout(reply, 300, null, Buffer.of()));
offer('/shop.Orders/Watch', 'serverStream', (call) => {
  if (way === 'recipe') endOnStop(call);
  call.write(Buffer.of());
});
server.bindAsync('127.0.0.1:' + process.env.PORT, grpc.ServerCredentials.createInsecure(), () => {});
${stops(GRPC_JS_RECIPE, {
  try: 'server.tryShutdown(() => process.exit())',
  force: 'server.forceShutdown()',
  deadline: '{ server.tryShutdown(() => {}); setTimeout(() => process.exit(), 1000); }',
})}`;

const WS = `
const { WebSocketServer } = require('ws');
const server = require('node:http').createServer((_, response) => response.end());
const sockets = new WebSocketServer({ server });
sockets.on('connection', (socket) => socket.on('error', () => {}).send('hello'));
server.listen(process.env.PORT, '127.0.0.1');
${stops(recipeOf('WebSockets'), { close: 'server.close(() => process.exit())' })}`;

const BULLMQ = `
const { Queue, Worker } = require('bullmq');
const connection = { host: '127.0.0.1', port: Number(process.env.REDIS) };
const name = require('node:crypto').randomUUID();
new Queue(name, { connection }).addBulk(Array.from({ length: 60 }, () => ({ name: 'mail' })));
async function send({ id }) {
  console.log('sending mail', id);
  await new Promise((done) => setTimeout(done, 1500));
}
const worker = new Worker(name, send, { connection });
worker.on('completed', ({ id }) => console.log('sent mail', id));
${stops(recipeOf('Node'), { log: "console.log('stopping')" })}`;

const startedWith = (start: string) => JSON.stringify({ scripts: { start } });

export const SERVER_FILES = {
  'go/main.go': goFile(GO),
  'grpc-go/main.go': goFile(
    GRPC_GO,
    'github.com/golang/protobuf/ptypes/empty',
    ...['', '/codes', '/status', '/health', '/health/grpc_health_v1'].map(
      (part) => `google.golang.org/grpc${part}`,
    ),
  ),
  'main.py': ASGI,
  'serve.py': recipeOf('uvicorn').replace('0.0.0.0', '127.0.0.1'),
  'run.py': `import os, uvicorn\nuvicorn.run("main:app", port=int(os.environ["PORT"]))`,
  'wsgi.py': WSGI,
  'recipe.py': recipeOf('gunicorn'),
  'config.ru': RACK,
  'recipe.ru': `${recipeOf('puma')}${RACK}`,
  'grpc.cjs': GRPC_JS,
  'ws.cjs': WS,
  'worker.cjs': BULLMQ,
  'ws/package.json': startedWith('node ../ws.cjs recipe'),
  'worker/package.json': startedWith('node ../worker.cjs recipe'),
};
