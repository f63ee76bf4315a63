// The real Node frameworks that scripts/install-tools provides.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { filesOf } from './images.ts';
import { write } from './project.ts';

export const NODE_PACKAGES = resolve(
  process.env.SEATRIAL_TOOLS ?? '.tools',
  'node-servers/node_modules',
);

/** Its `/work` is the work of a `StoppingCase`, and `/` is an ordinary page. */
export const NEXT_SOURCE = `
    # package.json
    {"dependencies": {"next": "^15"}}
    # next.config.js
    module.exports = { output: 'standalone' };
    # pages/index.js
    export default () => null;
    export async function getServerSideProps({ query }) {
      await new Promise((done) => setTimeout(done, Number(query.ms ?? 200)));
      return { props: {} };
    }
    # pages/work.js
    import { writeFileSync } from 'node:fs';
    export default () => null;
    export async function getServerSideProps({ res }) {
      writeFileSync(process.env.HOME + '/started', '');
      await new Promise((done) => setTimeout(done, 1000));
      writeFileSync(process.env.HOME + '/finished', '');
      res.setHeader('Connection', 'close');
      return { props: {} };
    }`;

/** Returns the `server.js` of a standalone build. Building is slow, so the result outlives the run. */
export async function nextStandalone(): Promise<string> {
  const release = readFileSync(join(NODE_PACKAGES, 'next/package.json'));
  const key = createHash('sha256').update(release).update(NEXT_SOURCE).digest('hex').slice(0, 16);
  const kept = join(tmpdir(), `seatrial-next-${key}`);
  const server = join(kept, 'server.js');
  if (existsSync(server)) return server;
  const cwd = mkdtempSync(join(tmpdir(), 'seatrial-'));
  try {
    const files = filesOf(NEXT_SOURCE);
    delete files[''];
    write(cwd, files);
    // Turbopack follows no link out of the project, and hard links are quicker than copies.
    const copy = `cp -al "$0" . 2>/dev/null || cp -a --remove-destination "$0" .`;
    const build = `${copy}; exec node_modules/.bin/next build --turbopack`;
    const env = { ...process.env, NEXT_TELEMETRY_DISABLED: '1' };
    await promisify(execFile)('sh', ['-c', build, NODE_PACKAGES], { cwd, env, timeout: 590_000 });
    if (!existsSync(kept)) renameSync(join(cwd, '.next/standalone'), kept);
    return server;
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
