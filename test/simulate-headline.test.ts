import { describe, expect, it } from 'vitest';
import { formatDuration } from '../src/base/duration.ts';
import { simulationPageOf } from '../src/report/html/simulation.ts';
import {
  budgetOf,
  EKS_POOL,
  karpenter,
  node,
  nodes,
  podOn,
  requesting,
  running,
  unit,
  ZONE,
} from './support/placed.ts';
import { cluster, simulated } from './support/simulated.ts';

const names = (count: number) => Array.from({ length: count }, (_, at) => `node-${at + 1}`);
const loneDb = (on: string, name = 'zdb') =>
  unit(running([on], '', { kind: 'StatefulSet', name }), budgetOf('minAvailable: 1', name));

async function reported(fragments: string, line: string, ...pools: string[]) {
  const result = await simulated(cluster(fragments, ...pools), line);
  const { timeline, figures } = simulationPageOf(result);
  const firstTextLane = /^ {2}(\S+) .*[█▒·✗×░]/m.exec(result.text)?.[1];
  return { ...result, ...timeline, figures, firstLanes: [timeline.lanes[0]?.name, firstTextLane] };
}

describe('the headline and the timeline of a simulation', () => {
  it.each(['eks', 'gke', 'aks'])(
    'start with the node that hangs on %s, and agree on when',
    async (provider) => {
      const { summary, steps, text, moment, figures, firstLanes } = await reported(
        unit(nodes(32), loneDb('node-29')),
        `upgrade --provider ${provider}`,
      );
      const { atSeconds } = steps.find(({ type }) => type === 'timeout');
      const when = formatDuration(atSeconds);
      expect(firstLanes).toEqual(['node-29', 'node-29']);
      expect(summary).toContain(`about ${when}`);
      expect(text).toContain(`${when}  node-29 still has pods`);
      expect([moment?.atSeconds, figures[0]?.value]).toEqual([atSeconds, when]);
    },
  );

  it('list the timeout although many nodes hang before it', async () => {
    const fragments = unit(nodes(20, EKS_POOL), running(names(20)), budgetOf('maxUnavailable: 0'));
    const { summary, text, lanes } = await reported(
      fragments,
      'upgrade',
      'name: main, maxUnavailable: 20',
    );
    expect(summary).toContain(`on node ${lanes[0]?.name} after`);
    expect(text).toContain(`${lanes[0]?.name} still has pods`);
  });

  it('show a node that Karpenter never begins to replace', async () => {
    const fragments = unit(
      nodes(3, 'karpenter.sh/nodepool: default'),
      karpenter(),
      loneDb('node-2'),
    );
    const { lanes, firstLanes } = await reported(fragments, 'upgrade');
    expect(firstLanes).toEqual(['node-2', 'node-2']);
    expect(lanes[0]?.spans.at(-1)?.state).toBe('blocked');
  });

  it('come from one trial, however many are played', async () => {
    const big = (name: string, on: string, cpu: number) =>
      running([on], requesting(`cpu: ${cpu}`), { name });
    const { trials, steps, summary, caption } = await reported(
      unit(
        nodes(3),
        big('a', 'node-1', 2),
        big('b', 'node-1', 2),
        big('c', 'node-2', 2),
        big('d', 'node-3', 3),
      ),
      'drain --node node-1',
    );
    const { atSeconds } = steps.find(({ type }) => type === 'drained');
    expect(trials).toBeGreaterThan(24);
    expect(summary).toContain(`completes in about ${formatDuration(atSeconds)}`);
    expect(caption).toContain(`Of ${trials} trials`);
  });

  it('put the pod that stays before those that only wait their turn', async () => {
    const waiting = running(Array.from({ length: 30 }, () => 'node-1'));
    const { firstLanes, text } = await reported(
      unit(nodes(2), waiting, budgetOf('maxUnavailable: 1'), loneDb('node-1')),
      'drain --node node-1',
    );
    expect(firstLanes).toEqual(['zdb-0', 'zdb-0']);
    expect(text).toContain('zdb-0 has to wait');
  });

  it('mark the end of a drain whose pods are ready only later', async () => {
    const { summary, moment, seconds, text } = await reported(
      unit(nodes(2), running(['node-1', 'node-2'])),
      'drain --node node-1',
    );
    expect(summary).toContain('completes in about 2 s');
    expect(moment).toEqual({ atSeconds: 2, label: 'The drain ends' });
    expect(text).toContain('2 s  the drain ends');
    expect(seconds).toBeGreaterThan(2);
  });

  it('start with what a restart takes down', async () => {
    const { firstLanes } = await reported(
      unit(nodes(2), running(names(2)), podOn('node-1', 'zlone', { label: 'zlone' })),
      'restart --node node-1',
    );
    expect(firstLanes).toEqual(['zlone', 'zlone']);
  });

  it('are of the zone with the longest gap', async () => {
    const zones = ['a', 'b'].map((zone) => node(`${zone}1`, { labels: `${ZONE}: ${zone}` }));
    const quick =
      'tolerations: [{key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 10}]';
    const { summary, lanes, caption, seconds } = await reported(
      unit(
        zones,
        running(['a1'], quick),
        running(['a1'], quick, { name: 'api' }),
        running(['b1'], '', { name: 'slow' }),
      ),
      'outage',
    );
    expect(summary).toContain(`down for up to ${formatDuration(seconds)}`);
    expect(lanes[0]?.name).toBe('slow-abc-p0');
    expect(caption).toContain('the loss of b');
  });
});
