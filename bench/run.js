// Times seatrial against a process that only parses the same file.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeCluster } from './cluster.js';
import { services } from './services.js';

const BIN = 'dist/cli/bin.js';

/** Runs Node to its end. Its peak memory comes back on a descriptor of its own. */
function measure(args) {
  const start = performance.now();
  const { status, output } = spawnSync(
    process.execPath,
    ['--import', './bench/peak-memory.js', ...args],
    { stdio: ['ignore', 'ignore', 'inherit', 'pipe'] },
  );
  if (status !== 0) throw new Error(`node ${args.join(' ')} ended with ${status}`);
  return { seconds: (performance.now() - start) / 1000, mebibytes: Number(output[3]) / 1024 };
}

/** Runs the commands in turn, so that whatever else the machine does slows them all alike. */
function mediansOf(runs, ...commands) {
  const rounds = Array.from({ length: runs }, () => commands.map(measure));
  return commands.map(
    (_, index) =>
      rounds.map((round) => round[index]).toSorted((a, b) => a.seconds - b.seconds)[runs >> 1],
  );
}

function report(title, file, ours, yardstick, name) {
  const size = `${(statSync(file).size / 1e6).toFixed(1)} MB`;
  const figures = `${ours.seconds.toFixed(2)} s and ${ours.mebibytes.toFixed(0)} MiB`;
  console.log(
    `${title}, ${size}: ${figures}, ${(ours.seconds / yardstick.seconds).toFixed(1)} × ${name} (${yardstick.seconds.toFixed(2)} s)`,
  );
}

const folder = mkdtempSync(join(tmpdir(), 'seatrial-bench-'));
try {
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`);
  for (const count of [1000, 10_000]) {
    const file = join(folder, `${count}.yaml`);
    writeFileSync(file, services(count));
    const [check, parse] = mediansOf(7, [BIN, 'check', file], ['bench/parse-only.js', file]);
    report(`check of ${count} services`, file, check, parse, 'parsing alone');
  }

  const [small, large] = [500, 5000].map((nodes) => join(folder, `${nodes}-nodes.json`));
  writeCluster(small, 500);
  const [upgrade, parse] = mediansOf(
    7,
    [BIN, 'simulate', 'upgrade', small],
    ['bench/parse-only.js', small],
  );
  report('upgrade of 500 nodes and 15,000 pods', small, upgrade, parse, 'parsing alone');
  writeCluster(large, 5000);
  report(
    'upgrade of 5,000 nodes and 150,000 pods',
    large,
    measure([BIN, 'simulate', 'upgrade', large]),
    upgrade,
    'that of 500 nodes',
  );
} finally {
  rmSync(folder, { recursive: true });
}
