import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Command } from 'commander';
import { marked } from 'marked';
import { describe, expect, it, vi } from 'vitest';
import { ruleNamed } from '../src/rules/catalogue.ts';
import { OPERATIONS } from '../src/rules/rule.ts';
import {
  COMMANDS,
  expectAsDocumented,
  needsPrograms,
  PAGES,
  RUNNABLE,
  tokensOf,
} from './support/docs.ts';
import { seatrial } from './support/project.ts';

function checkRuleIds(this: Command) {
  const { rule = [], adoption = [] } = this.opts();
  for (const id of [rule, adoption, this.name() === 'explain' ? this.args : []].flat())
    ruleNamed(id);
}

/** The real command line, with every action replaced, so that nothing is read or changed. */
async function parsed(args: string[]) {
  // oxlint-disable-next-line typescript/unbound-method -- it is given its `this` below
  const { action } = Command.prototype;
  const spy = vi.spyOn(Command.prototype, 'action').mockImplementation(function (this: Command) {
    return action.call(this, checkRuleIds);
  });
  return seatrial('.', args).finally(() => spy.mockRestore());
}

describe('the commands in the docs', () => {
  it.each(COMMANDS)('are understood: $page $line', async ({ args }) => {
    expect(await parsed(args)).toMatchObject({ code: 0, stderr: '' });
  });

  it.each(['chek', 'check --nope', 'check --fail-on x', 'explain nope', 'fix --rule nope'])(
    'could not include %s',
    async (line) => {
      expect((await parsed(line.split(' '))).code).toBe(2);
    },
  );

  it.each(RUNNABLE.filter((command) => !needsPrograms(command)))(
    'do as is said: $page $line',
    expectAsDocumented,
  );

  it.each(OPERATIONS)('quote real output for %s', (operation) => {
    const own = RUNNABLE.filter(({ page }) => page.endsWith(`${operation}.md`));
    expect(own.filter(({ quoted }) => quoted !== '')).not.toEqual([]);
  });

  it('quote no output that goes unchecked', () => {
    const ours = COMMANDS.filter(({ page }) => /^README|operations/.test(page));
    expect(ours.filter((each) => each.quoted !== '' && !RUNNABLE.includes(each))).toEqual([]);
  });
});

function anchorsOf(page: string): string[] {
  return tokensOf(page).flatMap((token) =>
    token.type === 'heading'
      ? String(token.text)
          .toLowerCase()
          .replace(/[^\p{L}\d _-]/gu, '')
          .replaceAll(' ', '-')
      : [],
  );
}

it.each(PAGES)('the links of %s lead somewhere', (page) => {
  const links: string[] = [];
  void marked.walkTokens(tokensOf(page), (token) => {
    if (token.type === 'link' || token.type === 'image') links.push(token.href);
  });
  const anchors = new Map<string, string[]>();
  const broken = links.filter((link) => {
    if (/^[a-z]+:/.test(link)) return false;
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    if (!existsSync(target)) return true;
    if (anchor === undefined) return false;
    if (!anchors.has(target)) anchors.set(target, anchorsOf(target));
    return !anchors.get(target)?.includes(anchor);
  });
  expect(broken).toEqual([]);
});
