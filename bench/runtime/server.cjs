// Answers as little as a server can, so that any cost of the runtime shows.
const server = require('node:http').createServer((_request, response) => response.end('ok'));
if (process.argv[2] === 'runtime') require('seatrial-runtime').graceful(server, { log: false });
server.listen(0, '127.0.0.1', () => process.send(server.address().port));
