import { expect, it, onTestFinished, vi } from 'vitest';
import { blocked, project } from '../../test/support/project.ts';
import { check } from './confirmed-check.ts';

vi.mock('./confirm.ts', () => ({ withConfirmedFixes: () => Promise.reject(new Error('a bug')) }));

it('makes no promise if a trial fails, and shows the error only with SEATRIAL_DEBUG', async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  const options = { cwd: project({ 'a.yaml': blocked() }), advice: false };
  vi.stubEnv('SEATRIAL_DEBUG', '');
  expect((await check(options)).findings.map((each) => each.isFixConfirmed)).toEqual([undefined]);
  vi.stubEnv('SEATRIAL_DEBUG', '1');
  await expect(check(options)).rejects.toThrow('a bug');
});
