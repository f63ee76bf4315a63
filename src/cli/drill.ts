import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { InputError, reasonOf } from '../base/problem.ts';
import { EXIT } from '../check/exit-code.ts';
import { BOUNDS, DEPLOY_LOAD, FRONT_NAMES, PEAK_LOAD, PROTOCOLS } from '../drill/limits.ts';
import type { DrillOptions } from '../drill/options.ts';
import type { DrillProgress, DrillResult } from '../drill/result.ts';
import { formatJson } from '../report/json.ts';
import { formatProblems } from '../report/text.ts';
import { confirm, INTERRUPTED } from './confirm.ts';
import { withClusterAddress } from './input-options.ts';
import { type Io, type Output, terminalOf } from './io.ts';
import { choice, duration, repeatable, wholeNumber } from './options.ts';
import { type Formats, type OutputFlags, Outputs, withOutputOptions } from './outputs.ts';

const FORMATS: Formats<DrillResult> = {
  text: async (result, terminal) =>
    (await import('../report/drill.ts')).formatDrill(result, terminal),
  json: formatJson,
  html: async (result) => (await import('../report/html/drill.ts')).formatDrillHtml(result),
};

interface Flags extends Omit<DrillOptions, 'drill' | 'body'>, OutputFlags {
  readonly header?: readonly string[];
  readonly body?: string;
  readonly lag?: number;
  readonly latency?: number;
  readonly timeout?: number;
  readonly startTimeout?: number;
  readonly yes?: boolean;
}

export function drillCommand(io: Io, exit: (code: number) => void): Command {
  const parent = new Command('drill').description(
    "run the real service under the kubelet's rules, with traffic, and count what is lost",
  );
  const add = (drill: DrillOptions['drill'], description: string) => {
    const command = withDrillOptions(new Command(drill).description(description), drill === 'peak');
    command.action(async (words: string[], flags: Flags) =>
      exit(await runDrill({ ...flags, drill, command: words }, io)),
    );
    parent.addCommand(command);
    return command;
  };
  const deploy = add('deploy', 'roll the replicas, and name each lost request by its cause')
    .usage('[options] [--image <image> | --cluster | -- <command...>]')
    .optionsGroup('A real cluster:')
    .option('--cluster', 'restart the real workload, which is asked about first')
    .option('--url <url>', 'where to send its traffic');
  withClusterAddress(deploy);
  add('peak', 'raise the load in steps, and see whether liveness starts an avalanche');
  add(
    'restart',
    'start cold with an unwritable home, then freeze it and see whether the probes notice',
  );
  return parent;
}

function withDrillOptions(command: Command, isPeak: boolean): Command {
  return (
    withOutputOptions(command, FORMATS)
      .usage('[options] [--image <image> | -- <command...>]')
      .argument(
        '[command...]',
        "the service (default: it offers the Dockerfile's or package.json's)",
      )
      .optionsGroup('What runs:')
      .option('--image <image>', "run this image, with the pod's other containers")
      .addOption(
        choice('--engine <name>', 'what runs it', ['docker', 'podman']).default(
          undefined,
          'the first that answers',
        ),
      )
      .addOption(
        repeatable('-m, --manifest <path>', 'files, a chart or an overlay with the workload'),
      )
      .option('-w, --workload <kind/name>', 'which workload, unless there is only one')
      .option('-n, --namespace <name>', 'its namespace')
      .option('--config <file>', 'settings (default: the nearest seatrial.yaml)')
      .option('--no-config', 'use no settings file')
      .addOption(repeatable('-f, --values <file>', 'a values file for the chart'))
      .addOption(repeatable('--set <key=value>', 'a value for the chart'))
      .option('--release-name <name>', 'the release to render (default: release-name)')
      .option(
        '--kube-version <version>',
        'the Kubernetes version, which decides the fields that count',
      )
      .addOption(wholeNumber('--replicas <count>', "in place of the manifest's", BOUNDS.replicas))
      .addOption(
        wholeNumber('--port <number>', "the manifest's port that takes the traffic", BOUNDS.port),
      )
      .option('--stop-signal <name>', "what the image's STOPSIGNAL would be (default: SIGTERM)")
      // Node acts on --env-file even after a script's name, so the option has a name of our own too.
      .addOption(
        repeatable('--dotenv, --env-file <file>', 'variables for the service, as NAME=value lines'),
      )
      .option('-y, --yes', 'do not ask')
      .optionsGroup('The stage:')
      .addOption(
        choice('--front <name>', 'what stands in front of the pods', FRONT_NAMES).default(
          undefined,
          'what the manifests show',
        ),
      )
      .addOption(
        duration(
          '--lag <time>',
          "until an endpoint is removed (default: 1s, or a load balancer's own)",
          's',
        ),
      )
      .addOption(duration('--latency <time>', 'of the network, each way (default: 2ms)', 'ms'))
      .addOption(
        duration(
          '--start-timeout <time>',
          'for a pod to start (default: 30s, or what its probes allow)',
          's',
        ),
      )
      .optionsGroup('Traffic:')
      .addOption(
        choice('--protocol <name>', 'what clients speak; none is for a worker', PROTOCOLS).default(
          undefined,
          'what the manifest shows',
        ),
      )
      .option('-X, --method <name>', 'of each request (default: GET, or POST with a body)')
      .option('--path <path>', 'of each request (default: /, or the health check of gRPC)')
      .addOption(repeatable('-H, --header <name: value>', 'a header of each request'))
      .option('--body <text>', 'of each request; @FILE reads it from a file')
      .addOption(
        wholeNumber(
          '--concurrency <clients>',
          `clients at once (default: ${isPeak ? `up to ${PEAK_LOAD.concurrency}` : DEPLOY_LOAD.concurrency})`,
          BOUNDS.concurrency,
        ),
      )
      .addOption(
        wholeNumber(
          '--rate <per-second>',
          `requests a second (default: ${isPeak ? `up to ${PEAK_LOAD.rate}` : `about ${DEPLOY_LOAD.rate}`})`,
          BOUNDS.rate,
        ),
      )
      .addOption(duration('--timeout <time>', 'after which a request is lost (default: 30s)', 's'))
      .addHelpText(
        'after',
        '\nExit code: 0 it survives, 1 it fails, 2 bad usage or it never started.',
      )
  );
}

async function runDrill(flags: Flags & Pick<DrillOptions, 'drill'>, io: Io): Promise<number> {
  const [{ drill }, { NeverStarted }, { outputLines }] = await Promise.all([
    import('../drill/drill.ts'),
    import('../drill/rig/never-started.ts'),
    import('../report/drill.ts'),
  ]);
  const outputs = new Outputs(FORMATS, flags, io, [flags.manifest].flat());
  const interruption = io.onInterrupt?.();
  const status = statusLine(io.stderr);
  try {
    const result = await drill({
      ...flags,
      cwd: io.cwd,
      env: io.env,
      stdin: io.readStdin,
      headers: Object.fromEntries((flags.header ?? []).map(parseHeader)),
      body: flags.body?.startsWith('@') ? readBody(flags.body.slice(1), io.cwd) : flags.body,
      lagSeconds: flags.lag,
      latencyMs: flags.latency,
      timeoutSeconds: flags.timeout,
      startSeconds: flags.startTimeout,
      confirm: (question) => confirm(question, flags.yes === true, io),
      signal: interruption?.signal,
      onProgress: status.show,
    }).finally(status.clear);
    await outputs.write(() => result, []);
    return result.outcome === 'fails' ? EXIT.failed : EXIT.passed;
  } catch (error) {
    if (interruption?.signal.aborted) return INTERRUPTED;
    if (!(error instanceof NeverStarted)) throw error;
    const terminal = terminalOf(io.stderr, io);
    const output =
      error.output === ''
        ? ['  It printed nothing.']
        : ['  Its last output:', ...outputLines(error.output, terminal)];
    io.stderr.write(`${formatProblems([error], terminal)}${output.join('\n')}\n`);
    return EXIT.badInput;
  } finally {
    interruption?.release();
  }
}

function parseHeader(written: string): [string, string] {
  const [, name, value = ''] = /^([^:]+):(.*)$/s.exec(written) ?? [];
  if (name === undefined) throw new InputError(`Write the header "${written}" as "Name: value".`);
  return [name.trim(), value.trim()];
}

function readBody(file: string, cwd: string): Uint8Array {
  try {
    return readFileSync(resolve(cwd, file));
  } catch (error) {
    throw new InputError(`Cannot read this file: ${reasonOf(error)}.`, { file });
  }
}

/** Shows progress in one line that rewrites itself, on a terminal only. */
function statusLine(stderr: Output) {
  const write = (text: string) =>
    stderr.isTTY && stderr.write(`\r\u001B[K${text.slice(0, (stderr.columns ?? 80) - 1)}`);
  return {
    show: ({ seconds, activity, ok, shed, lost }: DrillProgress) =>
      write(`${seconds.toFixed(0)} s  ${activity}  ${ok} good  ${shed} shed  ${lost} lost`),
    clear: () => write(''),
  };
}
