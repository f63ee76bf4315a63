import { type ClientHttp2Stream, constants } from 'node:http2';
import type { CallBeingRead } from './call.ts';
import { answerOf, http, isEventStream } from './http.ts';
import { Http2Client, http2HeadersOf } from './http2-client.ts';
import type { Answer, Protocol } from './protocol.ts';

export const h2: Protocol = {
  name: 'h2',
  describe: (spec) => `${http.describe(spec)} over HTTP/2`,
  open(spec, network, keepsAlive) {
    const { method, path = '/', body } = spec;
    const headers = { ...http2HeadersOf(spec), ':method': method, ':path': path };
    const exchange = { name: h2.name, headers, body, read: readReply };
    return new Http2Client(exchange, spec, network, keepsAlive);
  },
};

export function readReply(stream: ClientHttp2Stream, call: CallBeingRead) {
  let answer: Answer | undefined;
  stream.on('response', (headers) => {
    answer = answerOf(headers[':status'] ?? 0, headers);
    if (isEventStream(headers)) call.hold(answer);
  });
  return () => (stream.rstCode === constants.NGHTTP2_NO_ERROR ? answer : undefined);
}
