import type { TrafficProtocol } from '../limits.ts';
import type { Protocol } from './protocol.ts';

export const PROTOCOL_LOADERS: Readonly<Record<TrafficProtocol, () => Promise<Protocol>>> = {
  http: async () => (await import('./http.ts')).http,
  h2: async () => (await import('./h2.ts')).h2,
  grpc: async () => (await import('./grpc.ts')).grpc,
  websocket: async () => (await import('./websocket.ts')).websocket,
};
