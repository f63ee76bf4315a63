import { expect, it } from 'vitest';
import { fakeKubectl } from '../../../test/support/fake-kubectl.ts';
import { drill } from '../drill.ts';

// kubectl takes an empty value for none, and would restart the workload of another cluster.
it.each(['context', 'kubeconfig', 'namespace'])('refuses an empty --%s', async (flag) => {
  const commandLines = fakeKubectl({});
  const drilled = drill({
    drill: 'deploy',
    cluster: true,
    url: 'http://127.0.0.1:1',
    workload: 'deployment/web',
    [flag]: '',
  });
  await expect(drilled).rejects.toThrow(`--${flag} is empty`);
  expect(commandLines()).toEqual([]);
});
