import { createServer } from 'node:http';

let isStopping = false;

const server = createServer((request, response) => {
  setTimeout(
    () => {
      // This moves each kept-alive client to another pod, between two of its requests.
      if (isStopping) response.setHeader('Connection', 'close');
      response.end('ok\n');
    },
    request.url === '/ready' ? 0 : 100,
  );
});
server.listen(process.env.PORT ?? 8080);

process.on('SIGTERM', () => {
  isStopping = true;
  // Proxies go on sending requests for a moment.
  setTimeout(() => server.close(), 5000);
  setTimeout(() => process.exit(1), 25_000).unref();
});
