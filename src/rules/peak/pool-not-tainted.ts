import { mark, type Rule } from '../rule.ts';
import { nameOf, titlesOf } from '../wording.ts';
import { belongsIn, type PoolView, poolViewsOf, viewsOpenTo } from './pools.ts';

/** Labels and names with which people say what a pool is for. */
const ROLE_LABEL = /^(node-role(\.kubernetes\.io)?\/|(.*\/)?(dedicated|(node-?)?role)$)/;
const SPECIAL_ROLE =
  /(^|[-_./])(front-?end|ingress|edge|gateway|system|infra|monitoring|observability)s?($|[-_.])/;

export const poolNotTainted: Rule = {
  id: 'pool-not-tainted',
  operation: 'peak',
  severities: ['warning'],
  what: 'A pool that is meant for one role has no taint. It is meant for one if the settings give it the role frontend or system or list its workloads, or if a label such as `node-role/ingress` or `dedicated` says so.',
  why: 'A label draws the right pods to a pool and keeps no others out. Any pod without a node selector may land there, and at a peak takes the CPU that was set aside for ingress or monitoring.',
  example: `
  kind: Deployment
  # seatrial.yaml
  pools:
    - name: general
    - name: edge
      role: frontend
+     taints: [frontend:NoSchedule]`,
  fix: {
    safety: 'unsafe',
    note: 'Give the workloads that belong there, and DaemonSets, a toleration first.',
  },

  *check({ inventory }) {
    const views = inventory.fleet ? poolViewsOf(inventory.fleet) : [];
    for (const view of views.length > 1 ? views : []) {
      const role = view.taints.length === 0 ? roleOf(view) : undefined;
      if (role === undefined) continue;
      const { pool, sample, name } = view;
      const strangers = inventory.workloads.filter((each) => {
        const open =
          each.kind === 'DaemonSet' || belongsIn(each, pool) || !inventory.hasPods(each)
            ? []
            : viewsOpenTo(each, views);
        return open.includes(view) && open.length > 1;
      });
      const field = pool.description?.taintsField ?? sample.field.get('spec', 'taints');
      const [stranger] = strangers;
      yield {
        severity: 'warning',
        object: {
          field,
          apiVersion: '',
          group: '',
          kind: 'NodePool',
          name: pool.name || sample.name,
          namespace: '',
          isLive: false,
        },
        workloads: strangers,
        message: `The pool ${name} is meant for ${role}, and any pod may be put on it.`,
        marks: [mark(field, 'has no taint')],
        ...(stranger && {
          detail: `Nothing keeps ${strangers.length > 1 ? titlesOf(strangers) : nameOf(stranger)} off it.`,
        }),
        help: `taint it, as with dedicated=${pool.name || 'NAME'}:NoSchedule, and let what belongs there tolerate that`,
      };
    }
  },
};

function roleOf({ pool: { description }, sample }: PoolView): string | undefined {
  if (description?.role)
    return description.role === 'application' ? undefined : `the role ${description.role}`;
  if (description?.workloads?.length) return 'certain workloads';
  const [key, value] =
    [...sample.labels].find(
      ([each, text]) =>
        ROLE_LABEL.test(each) &&
        (each.endsWith('dedicated') || SPECIAL_ROLE.test(each) || SPECIAL_ROLE.test(text)),
    ) ?? [];
  return key && (value && value !== 'true' ? `${key}=${value}` : key);
}
