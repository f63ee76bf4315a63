import { expect, it } from 'vitest';
import { Child } from '../runners/child.ts';
import { secretsAmong } from './secrets.ts';

it('hides short credentials, the password of a URL, and what JSON makes of a value', () => {
  const secrets = secretsAmong({
    DB_PASSWORD: 'hunter2',
    DATABASE: 'postgres://app:p%40ss@db/shop',
    PHRASE: 'a "long" one',
    USE_TOKEN: 'true',
    MODE: 'live',
  });
  expect(secrets).toEqual(expect.arrayContaining(['hunter2', 'p@ss', 'a \\"long\\" one']));
  expect(secrets.filter((each) => ['true', 'live'].includes(each))).toEqual([]);
});

it('leaves no part of a secret where the output is cut', async () => {
  const SECRET = 'z'.repeat(5000);
  const child = new Child(['/bin/sh', '-c', 'echo $SECRET $SECRET $SECRET end'], {
    cwd: '.',
    env: { SECRET },
    secrets: [SECRET],
  });
  await child.exited;
  expect(child.output).toMatch(/^[^z]* end\n$/);
});
