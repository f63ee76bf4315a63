import { createServer } from 'node:http';

const server = createServer((request, response) => {
  setTimeout(() => response.end('ok\n'), request.url === '/ready' ? 0 : 100);
});
server.listen(process.env.PORT ?? 8080);

process.on('SIGTERM', () => process.exit(0));
