// The CLI loads this file for its help text, so it imports nothing.

/** These bounds keep a typo from flooding a service or filling the machine with processes. */
export const BOUNDS = {
  replicas: [1, 20],
  port: [1, 65_535],
  lagSeconds: [0, 120],
  latencyMs: [0, 1000],
  startSeconds: [1, 3600],
  concurrency: [1, 2000],
  rate: [1, 10_000],
  timeoutSeconds: [0.1, 600],
} as const;

export const DEPLOY_LOAD = { concurrency: 16, rate: 120 };

/** The highest load that a peak drill rises to. */
export const PEAK_LOAD = { concurrency: 512, rate: 2000 };

/** With `none` the process is a worker, and gets no traffic. */
export const PROTOCOLS = ['http', 'h2', 'grpc', 'websocket', 'none'] as const;
export type ProtocolName = (typeof PROTOCOLS)[number];
export type TrafficProtocol = Exclude<ProtocolName, 'none'>;

export const FRONT_NAMES = [
  'kube-proxy',
  'proxy',
  'ingress-nginx',
  'traefik',
  'alb',
  'nlb',
  'neg',
] as const;
export type FrontName = (typeof FRONT_NAMES)[number];
