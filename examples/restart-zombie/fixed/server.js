import { createServer } from 'node:http';
import { graceful } from 'seatrial-runtime';

const server = createServer((_request, response) => response.end('ok\n'));
graceful(server.listen(process.env.PORT ?? 8080));
