// Times `seatrial check` against a process that only parses the same file.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { services } from './services.js';

const RUNS = 9;

function secondsOf(args) {
  const start = performance.now();
  execFileSync(process.execPath, args, { stdio: ['ignore', 'ignore', 'inherit'] });
  return (performance.now() - start) / 1000;
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Runs the commands in turn, so that whatever else the machine does slows them all alike. */
function mediansOf(...commands) {
  const rounds = Array.from({ length: RUNS }, () => commands.map(secondsOf));
  return commands.map((_, index) => median(rounds.map((round) => round[index])));
}

const folder = mkdtempSync(join(tmpdir(), 'seatrial-bench-'));
try {
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, median of ${RUNS}`);
  for (const count of [1000, 10_000]) {
    const [file, text] = [join(folder, `${count}.yaml`), services(count)];
    writeFileSync(file, text);
    const [check, parse] = mediansOf(
      ['dist/cli/bin.js', 'check', file],
      ['bench/parse-only.js', file],
    );
    console.log(
      `${count} services, ${(text.length / 1e6).toFixed(1)} MB: check ${check.toFixed(2)} s, ` +
        `parsing alone ${parse.toFixed(2)} s, ratio ${(check / parse).toFixed(2)}`,
    );
  }
} finally {
  rmSync(folder, { recursive: true });
}
