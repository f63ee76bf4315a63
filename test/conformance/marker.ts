import { type Api, until } from './api.ts';

const namespace = 'default';
const metadata = { name: 'marker', namespace };
const NODE = { kind: 'Node', metadata: { name: 'marker' } };
const BUDGET = { kind: 'PodDisruptionBudget', metadata };

/**
 * Gives a function that waits until the scheduler and the controller manager have seen every earlier
 * change to pods and nodes, and the scheduler has tried every pod in its active queue. It sends a
 * pod of the lowest priority after them, which needs a new label on a node and is counted by a budget.
 */
export async function prepareMarker(api: Api) {
  await api.create({ kind: 'PriorityClass', metadata: { name: 'marker' }, value: -1000 });
  await api.create({ ...NODE, status: { allocatable: { pods: '10' } } });
  await api.create({ ...BUDGET, spec: { minAvailable: 1, selector: {} } });
  const isCounted = (pods: number) => async () =>
    (await api.get(BUDGET)).status.expectedPods === pods;
  let sent = 0;

  async function send() {
    const labels = { marker: String(++sent) };
    await api.patch(NODE, { metadata: { labels } });
    const { answer: pod } = await api.create({
      kind: 'Pod',
      metadata: { name: `marker-${sent}`, namespace },
      spec: {
        priorityClassName: 'marker',
        nodeSelector: labels,
        tolerations: [{ operator: 'Exists' }],
        containers: [{ name: 'main', image: 'example.com/marker:1' }],
      },
    });
    await until('the marker is bound', async () => 'nodeName' in (await api.get(pod)).spec);
    await until('the marker is counted', isCounted(1));
    await api.remove(pod);
    await until('the marker is gone', isCounted(0));
  }

  // All who ask while one is under way share the next.
  let current = Promise.resolve();
  let next: Promise<void> | undefined;
  return () =>
    (next ??= current.then(() => {
      next = undefined;
      return (current = send());
    }));
}
