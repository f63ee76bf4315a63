import { push, set } from '../../base/change.ts';
import type { InspectedContainer } from '../../inventory/containers.ts';
import type { RuntimeDeadline } from '../../servers/server.ts';
import { subjectOf } from '../containers.ts';
import { type Fix, mark, type Mark, type Report } from '../rule.ts';

/** The runtime needs this long after its deadline to end a process whose event loop is stuck. */
const MARGIN_SECONDS = 2;
/** A deadline is needlessly short if it leaves half of the time unused, and at least this much. */
const WASTED_SECONDS = 25;

/** The time that a container has to stop. */
interface StopTime {
  /** The seconds from the stop signal to SIGKILL. */
  readonly available: number;
  readonly marks: readonly [Mark, ...Mark[]];
  readonly raisedBy: (seconds: number) => Fix;
  /** What to know of a fix that makes the stop take longer. */
  readonly caution: Pick<Fix, 'isUnsafe' | 'effect'> | undefined;
}

/** Reports a deadline of seatrial-runtime that is far from the time that the pod has. */
export function* runtimeDeadlineReport(
  inspected: InspectedContainer,
  deadline: RuntimeDeadline,
  { available, marks: timeMarks, raisedBy, caution }: StopTime,
): Iterable<Report> {
  const { seconds, setBy, hasHooks, variable, refusedSeconds = 0 } = deadline;
  const isLong = seconds.value > available;
  const wastesTime = available - seconds.value >= Math.max(WASTED_SECONDS, available / 2);
  // With no deadline and no hook, the runtime cuts nothing.
  if (!isLong && !(wastesTime && (setBy || hasHooks))) return;

  const stopped = `When ${subjectOf(inspected)} is stopped`;
  const tooLong = setBy
    ? `${stopped}, it can be killed ${available} s into a shutdown that it allows ${seconds.value} s.`
    : `${stopped}, one slow request can hold back its clean-up until it is killed, after ${available} s.`;
  const tooShort = setBy
    ? `${stopped}, it cuts its work after ${seconds.value} s, although it has ${available} s.`
    : `${stopped}, it cuts its work to be done in ${seconds.value} s, although it has ${available} s.`;
  const fitting = Math.floor(available - MARGIN_SECONDS);
  const isAccepted = fitting > refusedSeconds;
  const summary = `set ${setBy === 'code' ? 'deadlineMs' : variable} to ${fitting * 1000}`;
  const setting = isAccepted ? settingOf(inspected, deadline, fitting, summary) : undefined;
  const lacking = Math.ceil(seconds.value - available) + MARGIN_SECONDS;
  yield {
    // A short deadline that someone chose may be meant, and clean-up that we did not see may not exist.
    severity: (setBy ? isLong : hasHooks) ? 'warning' : 'advice',
    object: inspected.object,
    message: isLong ? tooLong : tooShort,
    marks: [
      ...timeMarks,
      mark(
        seconds.at,
        setBy
          ? `waits up to ${seconds.value} s for its work`
          : `has no deadline, so it times its clean-up for ${seconds.value} s`,
      ),
    ],
    help: isAccepted
      ? `${summary}${isLong ? ', or raise terminationGracePeriodSeconds' : ''}`
      : `raise terminationGracePeriodSeconds by ${lacking}`,
    fix: isLong ? (setting ?? raisedBy(lacking)) : setting && { ...setting, ...caution },
  };
}

function settingOf(
  { container }: InspectedContainer,
  { variable, setBy, refusedSeconds }: RuntimeDeadline,
  seconds: number,
  summary: string,
): Fix | undefined {
  if (!container || setBy === 'code' || refusedSeconds === undefined) return undefined;
  const env = container.field.get('env');
  const value = String(seconds * 1000);
  const entry = env.items().findLast((each) => each.get('name').text() === variable);
  if (entry?.get('valueFrom').isSet) return undefined;
  return {
    summary,
    changes: [entry ? set(entry.get('value'), value) : push(env, { name: variable, value })],
  };
}
