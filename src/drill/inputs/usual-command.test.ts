import { describe, expect, it } from 'vitest';
import { manifestWith } from '../../../test/support/drill.ts';
import { project } from '../../../test/support/project.ts';
import { drill } from '../drill.ts';

async function offerFor(files, container) {
  let offer;
  const drilled = drill({
    drill: 'deploy',
    cwd: project(files),
    ...(container && { manifest: '-', stdin: manifestWith(container) }),
    confirm: async (question) => !(offer = question),
  });
  await expect(drilled).rejects.toThrow('Say what to drill');
  return offer;
}

const image = (...lines) => ({ Dockerfile: ['FROM node:22', 'WORKDIR /app', ...lines].join('\n') });
const PACKAGE = { 'package.json': '{"scripts": {"start": "node ."}}' };

describe('with no command', () => {
  it.each([
    [image('CMD ["node", "/app/server.js"]'), '`node ./server.js`, which Dockerfile has'],
    [image('CMD node server.js'), "`/bin/sh -c 'node server.js'`"],
    [{ ...PACKAGE, ...image('CMD ["node", "main.js"]') }, '`node main.js`'],
    [{ 'run.sh': '', ...image('ENTRYPOINT ["/opt/run.sh"]', 'CMD ["web"]') }, '`./run.sh web`'],
    [PACKAGE, '`npm start`, which package.json has'],
    [{ ...PACKAGE, ...image() }, '`npm start`'],
  ])('offers that of %j', async (files, words) => expect(await offerFor(files)).toContain(words));

  it("prefers the manifest's command to the image's", async () => {
    const offer = await offerFor(image('CMD ["node", "web.js"]'), { command: ['node', 'job.js'] });
    expect(offer).toContain('`node job.js`, which the manifest has');
  });

  it('offers nothing where no file has one', async () => {
    expect(await offerFor({ 'package.json': '{}' })).toBeUndefined();
  });
});
