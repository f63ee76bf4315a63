import { spawnSync } from 'node:child_process';

/** A command that runs Node, and reports its peak memory on a descriptor of its own. */
export const node = (...args) => [process.execPath, '--import', './bench/peak-memory.js', ...args];

/** Runs a command to its end. Exit code 1 means findings, to seatrial and to the others alike. */
export function measure([program, ...args]) {
  const start = performance.now();
  const { status, output, stderr } = spawnSync(program, args, {
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
  });
  // Node also exits with 1 when it crashes, and that must not count as a quick run.
  if (status !== 0 && (status !== 1 || /^Node\.js v/m.test(stderr)))
    throw new Error(`${program} ${args.join(' ')} ended with ${status}: ${String(stderr)}`);
  return { seconds: (performance.now() - start) / 1000, mebibytes: Number(output[3]) / 1024 };
}

/** Runs the commands in turn, so that whatever else the machine does slows them all alike. */
export function mediansOf(runs, ...commands) {
  const rounds = Array.from({ length: runs }, () => commands.map(measure));
  return commands.map(
    (_, index) =>
      rounds.map((round) => round[index]).toSorted((a, b) => a.seconds - b.seconds)[runs >> 1],
  );
}

/** @param yardsticks By name. */
export function report(title, { seconds, mebibytes }, yardsticks) {
  const ratios = Object.entries(yardsticks).map(
    ([name, other]) =>
      `${(seconds / other.seconds).toFixed(2)} × ${name} (${other.seconds.toFixed(2)} s)`,
  );
  const memory = mebibytes > 0 ? [`${mebibytes.toFixed(0)} MiB`] : [];
  console.log(`${title}: ${[`${seconds.toFixed(2)} s`, ...memory, ...ratios].join(', ')}`);
}

export function isOnPath(program) {
  const isThere = spawnSync(program, ['--help']).error === undefined;
  if (!isThere) console.log(`${program} is not on PATH, so that is not measured.`);
  return isThere;
}
