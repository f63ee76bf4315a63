import { Command } from 'commander';
import { BOUNDS, DEPLOY_LOAD, FRONT_NAMES, PEAK_LOAD, PROTOCOLS } from '../drill/limits.ts';
import { choice, duration, repeatable, wholeNumber } from './options.ts';

export function withDrillOptions(command: Command, isPeak: boolean): Command {
  return (
    command
      .usage('[options] [--image <image> | -- <command...>]')
      .argument(
        '[command...]',
        'what starts the service (default: it offers the command in the manifest, Dockerfile or package.json)',
      )
      .optionsGroup('What runs:')
      .option('--image <image>', "run this image, with the pod's other containers")
      .addOption(
        choice('--engine <name>', 'what runs the image', ['docker', 'podman']).default(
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
      .addOption(
        wholeNumber(
          '--replicas <count>',
          "how many replicas to run, in place of the manifest's",
          BOUNDS.replicas,
        ),
      )
      .addOption(
        wholeNumber('--port <number>', "the manifest's port that takes the traffic", BOUNDS.port),
      )
      .option('--stop-signal <name>', "what the image's STOPSIGNAL would be (default: SIGTERM)")
      // Node acts on --env-file even after a script's name, so the option has a name of our own too.
      .addOption(
        repeatable('--dotenv, --env-file <file>', 'variables for the service, as NAME=value lines'),
      )
      .option('-y, --yes', 'do not ask')
      .optionsGroup('The simulated cluster:')
      .addOption(
        choice(
          '--front <name>',
          'the proxy or load balancer in front of the pods',
          FRONT_NAMES,
        ).default(undefined, 'what the manifests show'),
      )
      .addOption(
        duration(
          '--lag <time>',
          'how long a deleted pod still gets new connections (default: as for --front, at least 1s)',
          's',
        ),
      )
      .addOption(duration('--latency <time>', "the network's delay, each way (default: 2ms)", 'ms'))
      .addOption(
        duration(
          '--start-timeout <time>',
          'how long a pod may take to start (default: 30s, or what its probes allow)',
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
      .option(
        '-X, --method <name>',
        'the method of each request (default: GET, or POST with a body)',
      )
      .option('--path <path>', 'the path of each request (default: /, or the health check of gRPC)')
      .addOption(repeatable('-H, --header <name: value>', 'a header of each request'))
      .option('--body <text>', 'the body of each request; @FILE reads it from a file')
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
      .addOption(
        duration('--timeout <time>', 'how long until a request counts as lost (default: 30s)', 's'),
      )
      .addHelpText(
        'after',
        '\nExit code: 0 it survives, 1 it fails, 2 bad usage or it never started.',
      )
  );
}
