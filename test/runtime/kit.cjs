// What the services under test are made of. The test decides when each step ends, so none is timed.
const { existsSync, readFileSync, writeSync } = require('node:fs');
const path = require('node:path');

const pem = readFileSync(path.join(__dirname, 'localhost.pem'));

/** On standard error, so that it is in order with the runtime's log. */
const say = (text) => void writeSync(2, `${text}\n`);

/** Resolves when the test has called `allow` with this name. */
async function allowed(name) {
  while (!existsSync(name)) await new Promise((resolve) => setTimeout(resolve, 10));
}

function blockUntil(name) {
  say('blocking');
  while (!existsSync(name));
}

const ROUTES = {
  /** Answers when the client ends the request's body. */
  '/hold'(request, response) {
    request.resume().on('end', () => response.end('held'));
  },
  '/begun'(request, response) {
    response.write('begun, ');
    ROUTES['/hold'](request, response);
  },
  '/never'() {},
  '/large'(_request, response) {
    response.end(Buffer.alloc(32 * 2 ** 20));
  },
  /** Like most, it goes on writing until it hears of the close. */
  '/events'(_request, response) {
    response.writeHead(200, { 'Content-Type': 'text/event-stream' });
    const timer = setInterval(() => response.write('data: tick\n\n'), 1);
    response.on('close', () => clearInterval(timer));
  },
  '/block'(_request, response) {
    blockUntil('unblock');
    response.end('ok');
  },
};

function handle(request, response) {
  const route = ROUTES[request.url.split('?')[0]];
  if (route) route(request, response);
  else response.end('ok');
  say(`handling ${request.url}`);
}

function listen(server) {
  return server.listen(0, '127.0.0.1', function () {
    say(`listening on ${this.address().port}`);
  });
}

module.exports = { allowed, blockUntil, handle, listen, say, tls: { key: pem, cert: pem } };
