// Times seatrial against the least that the same job can take. `node bench/run.js charts` runs one part.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { writeApplications } from './applications.js';
import { writeCluster } from './cluster.js';
import { isOnPath, measure, mediansOf, node, report } from './measure.js';
import { services } from './services.js';

const BIN = 'dist/cli/bin.js';
const check = (path) => node(BIN, 'check', path);
const parse = (path) => node('bench/parse-only.js', path);

const folder = mkdtempSync(join(tmpdir(), 'seatrial-bench-'));

function writeServices(count, options) {
  const file = join(folder, `${count}.yaml`);
  writeFileSync(file, services(count, options));
  return file;
}

const PARTS = {
  services() {
    for (const hasFindings of [false, true]) {
      const [small, large] = [1000, 10_000].map((count) => writeServices(count, { hasFindings }));
      const [few, many, parsing] = mediansOf(11, check(small), check(large), parse(large));
      report(`10,000 services${hasFindings ? ', each with an error' : ''}`, many, {
        'parsing alone': parsing,
        '1,000 services': few,
      });
    }
  },

  start() {
    const commands = [
      [process.execPath, BIN, 'check', writeServices(1)],
      [process.execPath, '-e', '0'],
    ];
    const [ours, empty] = mediansOf(31, ...commands);
    report('One small file', ours, { 'node -e 0': empty });
  },

  charts() {
    if (!isOnPath('helm')) return;
    const [first, charts] = [join(folder, 'first'), join(folder, 'charts')];
    execFileSync('helm', ['create', first]);
    for (let index = 0; index < 100; index++)
      cpSync(first, join(charts, `chart-${index}`), { recursive: true });
    const script = `printf '%s\\0' "$0"/* | xargs -0 -n 1 -P ${availableParallelism()} helm template`;
    const helm = ['sh', '-c', script, charts];
    // seatrial runs helm with that setting.
    const [ours, plain, tuned] = mediansOf(7, check(charts), helm, ['env', 'GOGC=400', ...helm]);
    report('100 charts', ours, { 'helm template alone': plain, 'the same with GOGC=400': tuned });
  },

  // The targets are 1.4 for all of them, and 0.2 for one that changed.
  applications() {
    if (!isOnPath('helm')) return;
    const count = Number(process.env.APPLICATIONS ?? 300);
    const repository = join(folder, 'applications');
    const helm = writeApplications(repository, count);
    const changed = [...check(repository), '--against', 'HEAD', '--new-only'];
    const [all, one, alone] = mediansOf(5, check(repository), changed, helm);
    report(`${count} Applications`, all, { 'helm template alone': alone });
    report('A change to one of them', one, {
      'the whole check': all,
      'helm template alone': alone,
    });
  },

  // They grow too fast, or start too slowly, to be given more.
  others() {
    const flags = {
      'kube-score': ['score'],
      trivy: [
        'config',
        '--quiet',
        '--skip-check-update',
        '--skip-version-check',
        '--disable-telemetry',
        `--cache-dir=${folder}`,
      ],
    };
    for (const program of Object.keys(flags).filter(isOnPath)) {
      for (const count of program === 'trivy' ? [10, 100] : [100, 1000]) {
        const file = writeServices(count);
        const [theirs, ours] = mediansOf(1, [program, ...flags[program], file], check(file));
        report(`${program}, ${count} services`, theirs, { seatrial: ours });
      }
    }
  },

  upgrade() {
    const [small, large] = [500, 5000].map((nodes) => join(folder, `${nodes}-nodes.json`));
    const upgrade = (file) => node(BIN, 'simulate', 'upgrade', file);
    writeCluster(small, 500);
    const [ours, parsing] = mediansOf(7, upgrade(small), parse(small));
    report('Upgrade of 500 nodes and 15,000 pods', ours, { 'parsing alone': parsing });
    writeCluster(large, 5000);
    report('Upgrade of 5,000 nodes and 150,000 pods', measure(upgrade(large)), {
      '500 nodes': ours,
    });
  },
};

try {
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`);
  const wanted = process.argv.slice(2);
  for (const [name, run] of Object.entries(PARTS))
    if (wanted.length === 0 || wanted.includes(name)) run();
} finally {
  rmSync(folder, { recursive: true });
}
