// A service for deploy drills. Its argument says how it answers, or how it stops.
const http = require('node:http');
const net = require('node:net');

const { PORT, SEATRIAL_POD, LIFELINE_PORT, DELAY_MS = 3000 } = process.env;
const kind = process.argv[2];
const WORK_MS = 20;
let isStopping = false;
let served = 0;

const truncate = (response) => {
  response.writeHead(200, { 'Content-Length': 100 });
  response.write('the first part', () => response.destroy());
};
const succeed = (response) => {
  if (isStopping && kind === 'retires') response.setHeader('Connection', 'close');
  response.end('done');
};
const answers = {
  'only-500': (response) => response.writeHead(500).end(),
  truncates: truncate,
  'truncates-later': (response) => (served++ === 0 ? succeed : truncate)(response),
  'new-pods-busy': (response) =>
    SEATRIAL_POD.startsWith('new')
      ? response.writeHead(503, { 'Retry-After': 1 }).end()
      : succeed(response),
  upgrades: (response) =>
    response.writeHead(101, { Connection: 'Upgrade', Upgrade: 'other' }).end(),
  hangs: () => lifeline.write('holding a request'),
};
const answer = answers[kind] ?? succeed;

const server = http.createServer((request, response) => {
  if (request.url === '/ready') response.writeHead(isStopping ? 503 : 200).end();
  else request.resume().on('end', () => setTimeout(() => answer(response), WORK_MS));
});
// So that only stopping closes a connection, however slow the machine is.
server.keepAliveTimeout = 120_000;

const stops = {
  textbook() {
    server.close(() => process.exit());
    setTimeout(() => process.exit(1), 2000);
  },
  // Unlike the HTTP server's own close, this leaves idle connections open for their last request.
  retires: () =>
    setTimeout(
      () => net.Server.prototype.close.call(server, () => process.exit()),
      Number(DELAY_MS),
    ),
};
if (kind !== 'no-handler') {
  process.on('SIGTERM', () => {
    isStopping = true;
    (stops[kind] ?? (() => process.exit()))();
  });
}

// A test sees that this process has ended by this closing: its own pid may be 1, which tells nothing.
const lifeline = LIFELINE_PORT && net.connect(Number(LIFELINE_PORT), '127.0.0.1');

server.listen(Number(PORT), '127.0.0.1');
