// Drills each shutdown library through the same rollout, and prints a Markdown table.
// Run `npm run build` at the root, then `npm install` and `npm start` here.
import { execFile } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { parseArgs } from 'node:util';
import { LIBRARIES } from './server.js';

const { values } = parseArgs({
  options: {
    runs: { type: 'string', default: '5' },
    'at-once': { type: 'string', default: '1' },
  },
});
const [runs, atOnce] = [Number(values.runs), Number(values['at-once'])];
const DRILL =
  'drill deploy --format json --manifest deployment.yaml --body order --concurrency 64 --rate 400';

function drill(library) {
  const args = [
    '../../dist/cli/bin.js',
    ...DRILL.split(' '),
    '--',
    process.execPath,
    'server.js',
    library,
  ];
  return new Promise((resolve, reject) => {
    // Exit code 1 is a drill that failed, which is a result.
    execFile(process.execPath, args, { cwd: import.meta.dirname }, (error, stdout) =>
      stdout === '' ? reject(error) : resolve(JSON.parse(stdout)),
    );
  });
}

// In rounds, so that a busy spell of the machine falls on all alike.
const queue = Array.from({ length: runs }, () => LIBRARIES).flat();
const results = new Map(LIBRARIES.map((library) => [library, []]));
await Promise.all(
  Array.from({ length: atOnce }, async () => {
    for (let library; (library = queue.shift());) {
      const result = await drill(library);
      results.get(library).push(result);
      console.error(`${library}: ${result.summary}`);
    }
  }),
);

console.log('| Library | Rollouts survived | Requests lost | Connections closed without notice |');
console.log('| --- | --- | --- | --- |');
for (const [library, drills] of results) {
  const total = (figureOf) =>
    drills.reduce((sum, each) => sum + figureOf(each), 0).toLocaleString('en');
  const cells = [
    library,
    `${total(({ outcome }) => Number(outcome === 'survives'))} of ${runs}`,
    `${total(({ requests }) => requests.lost)} of ${total(({ requests }) => requests.sent)}`,
    total(({ silentCloses }) => silentCloses),
  ];
  console.log(`| ${cells.join(' | ')} |`);
}
console.log(
  `\nNode ${process.versions.node}, ${availableParallelism()} cores, ${atOnce} at once: seatrial ${DRILL}`,
);
