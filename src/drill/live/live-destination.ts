import { once } from 'node:events';
import { connect } from 'node:net';
import { connect as connectTls } from 'node:tls';
import type { TrafficProtocol } from '../limits.ts';
import type { Log, Reply } from '../log.ts';
import { portOfUrl } from '../networks/sockets.ts';
import type { Attempt, Route } from '../protocols/protocol.ts';
import { classify } from '../traffic/classify.ts';
import { ProxiedConnection } from '../traffic/proxied-connection.ts';
import type { Destination } from '../traffic/trial.ts';
import type { PodWatch } from './pod-watch.ts';

const BAD_GATEWAY = 502;
const UNAVAILABLE = 503;
const GATEWAY_TIMEOUT = 504;
/** A proxy in the cluster has learnt of a ready pod within this time. */
const LONGEST_LAG_SECONDS = 10;

/** A URL that leads to the pods of a real cluster. Their states hint at the cause of each loss. */
export class LiveDestination implements Destination<undefined> {
  /** How often a proxy said that it could not reach a pod, or had lost it in mid-request. */
  gatewayErrors = 0;
  #speaksGrpc = false;

  constructor(
    private readonly url: URL,
    private readonly pods: Pick<PodWatch, 'isKillDue' | 'secondsWithReadyPod'>,
    private readonly log: Log,
  ) {}

  keepsSendingTo(): boolean {
    return true;
  }

  onSilentClose(): void {
    this.log.silentCloses++;
  }

  dial(_keepsAlive: boolean, protocol: TrafficProtocol): Route<undefined> {
    const { hostname } = this.url;
    const isSecure = this.url.protocol === 'https:';
    const address = {
      host: hostname.replaceAll(/^\[|\]$/g, ''),
      port: portOfUrl(this.url),
    };
    const servername = /[a-z]$/i.test(hostname) ? hostname : undefined;
    this.#speaksGrpc = protocol === 'grpc';
    const ALPNProtocols = [protocol === 'h2' || this.#speaksGrpc ? 'h2' : 'http/1.1'];
    const socket = isSecure
      ? connectTls({ ...address, servername, ALPNProtocols })
      : connect(address);
    const connecting = once(socket, isSecure ? 'secureConnect' : 'connect').then(() => socket);
    const connection = new ProxiedConnection(connecting, 0, isSecure);
    // An address that drops packets would otherwise keep the socket, and so the process, for minutes.
    connection.on('close', () => socket.connecting && socket.destroy());
    return { target: undefined, connection };
  }

  classify(attempt: Attempt<undefined>): Reply {
    const answer = 'status' in attempt ? attempt : undefined;
    const reply = classify(attempt, { mayShed: answer?.asksToRetry === true });
    if (reply.type !== 'lost') return reply;
    const isTurnedAway = answer
      ? answer.status === UNAVAILABLE
      : attempt.route?.connection.wasAccepted === false;
    if (isTurnedAway && this.pods.secondsWithReadyPod < LONGEST_LAG_SECONDS)
      return { ...reply, cause: 'no-endpoint' };
    // The address of a pod that has gone answers nothing, so a connection to it times out.
    if (isTurnedAway && !answer) return { ...reply, cause: 'refused-before-removal' };
    if (reply.cause === 'cut-in-flight' && this.pods.isKillDue)
      return { ...reply, cause: 'killed-at-deadline' };
    // A gRPC server's own DEADLINE_EXCEEDED has the number of a gateway's timeout here.
    if (answer?.status === BAD_GATEWAY || (answer?.status === GATEWAY_TIMEOUT && !this.#speaksGrpc))
      this.gatewayErrors++;
    return reply;
  }
}
