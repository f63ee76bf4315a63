import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Command } from 'commander';
import { InputError, reasonOf } from '../base/problem.ts';
import { EXIT } from '../check/exit-code.ts';
import type { DrillOptions } from '../drill/options.ts';
import type { DrillProgress, DrillResult } from '../drill/result.ts';
import { formatJson } from '../report/json.ts';
import { formatProblems } from '../report/problems.ts';
import { confirm, INTERRUPTED } from './confirm.ts';
import { withDrillOptions } from './drill-options.ts';
import { withClusterAddress } from './input-options.ts';
import { type Io, terminalOf } from './io.ts';
import { type Formats, type OutputFlags, Outputs, withOutputOptions } from './outputs.ts';
import { statusLine } from './progress.ts';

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
    const command = withDrillOptions(
      withOutputOptions(new Command(drill).description(description), FORMATS),
      drill === 'peak',
    );
    command.action(async (words: string[], flags: Flags) =>
      exit(await runDrill({ ...flags, drill, command: words }, io)),
    );
    parent.addCommand(command);
    return command;
  };
  const deploy = add('deploy', 'roll the replicas, and name each lost request by its cause')
    .usage('[options] [--image <image> | --cluster | -- <command...>]')
    .optionsGroup('A real cluster:')
    .option('--cluster', 'restart the real workload; it asks first')
    .option('--url <url>', 'where to send its traffic');
  withClusterAddress(deploy);
  add(
    'peak',
    'raise the load in steps, and see whether failing liveness probes restart one pod after another',
  );
  add(
    'restart',
    'start cold with an unwritable home, then freeze it and see whether the probes notice',
  );
  return parent;
}

async function runDrill(flags: Flags & Pick<DrillOptions, 'drill'>, io: Io): Promise<number> {
  const [{ drill }, { NeverStarted }, { outputLines }] = await Promise.all([
    import('../drill/drill.ts'),
    import('../drill/rig/never-started.ts'),
    import('../report/drill.ts'),
  ]);
  const outputs = new Outputs(FORMATS, flags, io, [flags.manifest].flat());
  const interruption = io.onInterrupt?.();
  const showStatus = statusLine(io.stderr);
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
      onProgress: (progress) => showStatus(describeProgress(progress)),
    }).finally(() => showStatus(''));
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

function describeProgress({ seconds, activity, ok, shed, lost }: DrillProgress): string {
  return `${seconds.toFixed(0)} s  ${activity}  ${ok} good  ${shed} shed  ${lost} lost`;
}
