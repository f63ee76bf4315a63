import { signalName } from '../image.ts';
import { serverNamed } from '../known-server.ts';
import { argumentsOf, type Launch, programOf, serverOf } from '../launch.ts';
import type { Word } from '../text.ts';
import type { Child } from './state.ts';

/** Returns the signal that a command sends, if it is a command that stops another process. */
export function signalSentBy(launch: Launch): Word | undefined {
  const program = programOf(launch);
  const daemon = serverOf(launch)?.daemon;
  if (!daemon && !program.includes('kill') && program !== 'xargs') return undefined;
  const args = argumentsOf(launch).join(' ');
  const name = daemon?.signalSentBy?.(args) ?? nameOfSignal(program, args);
  return name === undefined ? undefined : { value: name, at: launch.at };
}

function nameOfSignal(program: string, args: string): string | undefined {
  if (program === 'xargs') {
    const [, inner, innerArgs = ''] = /\b(p?kill)\b ?(.*)/.exec(args) ?? [];
    return inner && nameOfSignal(inner, innerArgs);
  }
  if (!/^(kill|pkill|killall)$/.test(program)) return undefined;
  const written = /^(?:-s |--signal[ =]|-(?=[A-Z]{3}|\d))(\w+)/.exec(args)?.[1] ?? 'TERM';
  return written === '0' ? undefined : signalName(written);
}

/** Whether a command surely stops a program: by its pid, or for a daemon by name or pid file. */
export function stops(sender: Child, target: Child): boolean {
  if (!/^(TERM|QUIT|INT|KILL)$/.test(signalSentBy(sender)?.value ?? '')) return false;
  if (target.pid !== undefined && argumentsOf(sender).includes(target.pid)) return true;
  const last = sender.node.args.at(-1)?.text ?? '';
  const name = /\/([\w.-]{1,64})\.pid\b/.exec(last)?.[1] ?? last;
  const meant = serverOf(sender) ?? serverNamed(name, sender.servers);
  return meant?.daemon !== undefined && meant === serverOf(target);
}

const OWN_POD = /localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|--unix-socket|\/(stop|shutdown|drain)\b/;
/** Matches the addresses at which Istio, Linkerd and the Cloud SQL proxy are told to stop. */
const SIDECAR = /:(150[02]0|4191)\b|:9091\/quitquitquit/;
const WRITTEN_HOST = /https?:\/\/[a-z\d]|(^| )[a-z\d][\w.-]{0,253}(:\d+|\.[a-z]+)\//i;

/** Whether a command makes a request that may reach this container's server, and so may stop it. */
export function callsOwnServer(child: Child): boolean {
  const program = programOf(child);
  if (!/^(curl|wget|nc)$/.test(program)) return false;
  const args = argumentsOf(child).join(' ');
  if (SIDECAR.test(args)) return false;
  const notifies = child.node.args.some(({ text }) => /webhook|slack/i.test(text));
  return OWN_POD.test(args) || (program !== 'nc' && !WRITTEN_HOST.test(args) && !notifies);
}

/** Whether a command finds its target by name or pid file, and so can reach past its children. */
export function looksUpTarget(sender: Child): boolean {
  const written = sender.node.args.map(({ text }) => text).join(' ');
  if (programOf(sender) === 'kill') return /(\$\(|`)(?!jobs)/.test(written);
  return !/(^| )-P/.test(written);
}

/** Whether a command signals a process group, as `kill 0` and a negative pid do. */
export function signalsGroup(sender: Child): boolean {
  return (
    programOf(sender) === 'kill' && /^"?(0"?$|-"?\$)/.test(sender.node.args.at(-1)?.text ?? '')
  );
}
