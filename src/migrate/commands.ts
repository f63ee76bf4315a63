// The commands behind each action, for a person who follows the plan by hand.
import { fieldOf } from '../base/field.ts';
import { shellWord } from '../base/shell-word.ts';
import { list } from '../base/words.ts';
import type { Cluster } from './cluster.ts';
import { refOf } from './objects.ts';
import { redactAssignment } from './options.ts';
import type { MigrationStep } from './result.ts';
import {
  type Action,
  formatRef,
  type HelmRelease,
  type Move,
  type Step,
  titleOfRef,
  type Verification,
} from './step.ts';

export function describeStep(
  { title, forward, back }: Step,
  status: MigrationStep['status'],
  cluster: Cluster,
): MigrationStep {
  const commandsOf = ({ actions }: Move) =>
    actions.flatMap((action) => commandsFor(action, cluster));
  return {
    title,
    status,
    commands: commandsOf(forward),
    verifies: forward.verifications.map(conditionOf),
    undo: back.flatMap(commandsOf),
  };
}

export function helmArguments({ name, chart, values, set }: HelmRelease): string[] {
  return [
    // helm reads this flag as a line of CSV.
    ...values.map(
      (path) => `--values=${/[,"]/.test(path) ? `"${path.replaceAll('"', '""')}"` : path}`,
    ),
    ...set.map((assignment) => `--set=${assignment}`),
    '--',
    name,
    chart,
  ];
}

function commandsFor(action: Action, cluster: Cluster): string[] {
  const line = (program: 'kubectl' | 'helm', args: readonly string[]) =>
    [program, ...cluster.flagsFor(program), ...args].map(shellWord).join(' ');
  const kubectl = (...args: readonly string[]) => line('kubectl', args);
  const helm = (...args: readonly string[]) => line('helm', args);
  switch (action.type) {
    case 'patch':
      return [
        kubectl('patch', formatRef(action.ref), '--type=merge', '-p', JSON.stringify(action.patch)),
      ];
    case 'create': {
      const titles = action.objects.map((each) => titleOfRef(refOf(fieldOf(each))));
      return [`${kubectl('create', '-f', '-')}  # ${list(titles, 10)}`];
    }
    case 'delete':
      return [kubectl('delete', ...action.refs.map(formatRef))];
    case 'orphan':
      return [
        `${kubectl('get', formatRef(action.ref), '-o', 'json')} > ${action.ref.name}.json`,
        kubectl('delete', formatRef(action.ref), '--cascade=orphan'),
      ];
    case 'recreate': {
      const { selector, claimLabels } = action.identity;
      const edits = [
        { op: 'replace', path: '/spec/selector', value: selector },
        ...claimLabels.map((value, index) => ({
          op: 'add',
          path: `/spec/volumeClaimTemplates/${index}/metadata/labels`,
          value,
        })),
      ];
      const local = ['--local', '-f', `${action.ref.name}.json`, '-o', 'json'];
      const edit = kubectl('patch', ...local, '--type=json', '-p', JSON.stringify(edits));
      return [`${edit} | ${kubectl('create', '-f', '-')}`];
    }
    case 'sweep': {
      const resource = revisionsOf(action.ref.kind);
      return [
        `${kubectl('delete', resource)} NAME…  # those of ${action.ref.name} that have no owner and no pods`,
      ];
    }
    case 'scale':
      return [kubectl('scale', formatRef(action.ref), `--replicas=${action.replicas}`)];
    case 'helm-deploy': {
      const changes = [
        ...(action.without.length > 0 ? [`without ${list(action.without.map(titleOfRef))}`] : []),
        ...(action.sized.length > 0 ? ['with the replicas that are live'] : []),
      ];
      const note = changes.length > 0 ? `  # post-rendered ${changes.join(', and ')}` : '';
      const release = { ...action.release, set: action.release.set.map(redactAssignment) };
      return [`${helm('upgrade', '--install', ...helmArguments(release))}${note}`];
    }
    case 'helm-uninstall':
      return [helm('uninstall', action.name, ...(action.keepsHistory ? ['--keep-history'] : []))];
    case 'helm-restore':
      return [helm('rollback', action.name, String(action.revision))];
  }
}

export function revisionsOf(kind: string): string {
  return kind === 'Deployment' ? 'replicasets' : 'controllerrevisions';
}

export function conditionOf(verification: Verification): string {
  if (verification.type === 'settled')
    return 'proxies have had time to follow, and --url, if given, answers';
  const subject = titleOfRef(verification.ref);
  switch (verification.type) {
    case 'ready':
      return `${subject} has all of its pods, up to date and available, and no others`;
    case 'gone':
      return `${subject} is gone`;
    case 'endpoints':
      return `every ready pod of ${titleOfRef(verification.workload)} is an endpoint of ${subject}`;
    case 'budget':
      return `${subject} has been computed again`;
    case 'address':
      return `${subject} is served at ${list(verification.addresses)}`;
  }
}
