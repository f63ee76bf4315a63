import type { Finding } from '../check/result.ts';
import type { CheckReport } from './check-report.ts';

/** Says how many findings `fix` will mend, and promises nothing for those on which it was not tried. */
export function fixableNotesOf(findings: readonly Finding[]): string[] {
  const withFix = findings.filter(({ fix }) => fix);
  const sure = withFix.filter(({ isFixConfirmed }) => isFixConfirmed);
  const safe = sure.filter(({ fix }) => fix === 'safe').length;
  const [unsafe, untried] = [sure.length - safe, withFix.length - sure.length];
  const hasAdvice = withFix.some(({ severity }) => severity === 'advice');
  const fix = (...flags: string[]) =>
    `\`${['seatrial fix', ...(hasAdvice ? ['--advice'] : []), ...flags].join(' ')}\``;
  const isAnyUnsafe = withFix.some((each) => !each.isFixConfirmed && each.fix === 'unsafe');
  return [
    safe > 0 &&
      `${safe} fixable with ${fix()}${unsafe > 0 ? `, and ${unsafe} more with --unsafe` : ''}.`,
    safe === 0 && unsafe > 0 && `${unsafe} fixable with ${fix('--unsafe')}.`,
    untried > 0 &&
      `${untried} ${untried === 1 ? 'has' : 'have'} a kind of fix, and ${fix('--diff', ...(isAnyUnsafe ? ['--unsafe'] : []))} shows which it can make.`,
  ].filter((note) => note !== false);
}

/** Returns the command that mends one finding alone or, if that was not tried, shows whether it can. */
export function fixCommandOf(
  finding: Finding,
  { fixArgumentsOf }: CheckReport,
): string | undefined {
  const { fix, isFixConfirmed, id, rule } = finding;
  if (!fix) return undefined;
  // A saved result may have no ids, and its text must not reach a shell unless it is a plain word.
  const [flag, name] = id === undefined ? ['--rule', rule] : ['--finding', id];
  if (!/^\w[\w-]*$/.test(name)) return undefined;
  return [
    'seatrial fix',
    ...(isFixConfirmed ? [] : ['--diff']),
    ...(fix === 'unsafe' ? ['--unsafe'] : []),
    `${flag} ${name}`,
    ...(fixArgumentsOf?.(finding) ?? []),
  ].join(' ');
}
