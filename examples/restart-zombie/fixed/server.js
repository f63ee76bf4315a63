import { createServer } from 'node:http';

const server = createServer((_request, response) => response.end('ok\n'));
server.listen(process.env.PORT ?? 8080);

process.on('SIGTERM', () => {
  server.close();
  setTimeout(() => process.exit(1), 20_000).unref();
});
