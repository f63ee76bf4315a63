import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Locator, Page } from 'playwright-core';
import { beforeAll, describe, expect, it } from 'vitest';
import { mergeResults } from '../../src/check/merge.ts';
import type { CheckResult } from '../../src/check/result.ts';
import { check, drill, type DrillResult, simulate } from '../../src/index.ts';
import { formatCheckHtml } from '../../src/report/html/check.ts';
import { formatDrillHtml } from '../../src/report/html/drill.ts';
import { formatSimulationHtml } from '../../src/report/html/simulation.ts';
import { runOf } from '../../src/track/history.ts';
import { useChromium } from '../support/browser.ts';
import { FLEET_RULE, fleetOf, reportOf } from '../support/fleet-report.ts';
import { budgetOf, node, nodes, running, unit, ZONE } from '../support/placed.ts';
import { checked, project, seatrial } from '../support/project.ts';
import { cluster } from '../support/simulated.ts';

const open = useChromium();
const PHONE = { viewport: { width: 390, height: 800 } };
/** A pod that cannot start, or that loses requests when it stops, breaks an upgrade too. */
const BROKEN_BY_UPGRADE = ['search', 'checkout', 'web', 'ledger', 'profiles'];

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const hashOf = (page: Page) => new URL(page.url()).hash;
const shown = (locator: Locator) =>
  expect.poll(() => locator.allTextContents(), { timeout: 10_000 });
const rows = (page: Page) => shown(page.locator('.workload strong'));
const focused = (page: Page) => page.locator(':focus').getAttribute('aria-label');
const overflowOf = (page: Page) =>
  page.evaluate('document.documentElement.scrollWidth - innerWidth');
const drainExample = () =>
  simulate({ operation: 'drain', paths: ['examples/drain-hangs/broken'], node: ['general-1'] });

let examples: CheckResult;
let rollout: DrillResult;
beforeAll(async () => {
  examples = await check({ cwd: 'examples' });
  rollout = await drill({
    drill: 'deploy',
    cwd: 'examples/rollout-502s/broken',
    manifest: 'checkout.yaml',
    command: [process.execPath, 'server.js'],
  });
});

describe('the report of a check', () => {
  const openExamples = (hash = '', options = {}) =>
    open(formatCheckHtml(reportOf(examples)), hash, options);

  it('filters by each control, and keeps that in the address', async () => {
    const page = await openExamples();
    await page.getByRole('combobox', { name: 'Operation' }).selectOption('upgrade');
    await rows(page).toEqual(BROKEN_BY_UPGRADE);
    await page.getByRole('combobox', { name: 'Namespace' }).selectOption('billing');
    await rows(page).toEqual(['ledger']);
    await shown(page.locator('.message')).toEqual([expect.stringContaining('autoscaling/v2beta2')]);
    expect(hashOf(page)).toBe('#namespace=billing&operation=upgrade');
    await page.goBack();
    await rows(page).toEqual(BROKEN_BY_UPGRADE);

    await page.getByRole('link', { name: 'Clear filters' }).click();
    await page.getByRole('combobox', { name: 'Owner' }).selectOption('shop');
    await page.getByLabel('Warnings').uncheck();
    await rows(page).toEqual(['search', 'checkout', 'web']);
    await page.getByRole('searchbox').pressSequentially('sigterm CHECKOUT');
    await rows(page).toEqual(['checkout']);
    expect(hashOf(page)).toBe('#owner=shop&severity=error&search=sigterm+CHECKOUT');
  });

  it('shows advice only when it is asked for', async () => {
    const advice = (page: Page) => page.locator('.finding.plain').count();
    const page = await openExamples('#owner=billing');
    expect(await advice(page)).toBe(0);
    await page.getByLabel('Advice').check();
    await expect.poll(() => advice(page)).toBeGreaterThan(0);
    const asked = formatCheckHtml(reportOf(examples, { hasAdvice: true }));
    expect(await advice(await open(asked, '#owner=billing'))).toBe(await advice(page));
  });

  it('links to a team’s own view, and says so when a team has gone', async () => {
    const page = await openExamples();
    await region(page, 'Owners').getByRole('link', { name: 'billing' }).click();
    await page.reload();
    await shown(page.locator('h1')).toEqual(['1 of 2 workloads would fail a routine operation']);
    const gone = await openExamples('#owner=gone&workload=%E0&unknown=1');
    expect(await gone.getByRole('combobox', { name: 'Owner' }).inputValue()).toBe('gone');
    await rows(gone).toEqual([]);
  });

  it('tells the whole story of a cell, at an address of its own', async () => {
    const page = await openExamples();
    await page.getByLabel('Deployment shop/checkout, deploy: fails').click();
    await page.reload();
    const finding = page.getByRole('dialog').locator('.finding').first();
    await shown(finding.locator('mark').first()).toEqual(['"start": "node server.js"']);
    await shown(finding.locator('.related figcaption')).toContain(
      'rollout-502s/broken/Dockerfile:1',
    );
    await shown(finding.locator('.chain code')).toEqual(['npm start', 'sh -c', 'node server.js']);
    await shown(finding.locator('.command')).toEqual([
      expect.stringMatching(/^seatrial fix --unsafe --finding \w{12}/),
    ]);
  });

  it('is usable with the keyboard alone', async () => {
    const page = await openExamples();
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press('/', 'Tab', 'Tab', 'Tab', 'u');
    await rows(page).toEqual(BROKEN_BY_UPGRADE);
    // Past the rule, the three severities and the link that clears the filters.
    await press('Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'Tab');
    await press('ArrowDown', 'ArrowDown', 'ArrowDown', 'End', 'ArrowLeft');
    const cell = 'Deployment billing/ledger, upgrade: fails';
    expect(await focused(page)).toBe(cell);
    await press('Enter');
    await shown(page.getByRole('dialog').locator('h2')).toEqual(['Deployment billing/ledger']);
    await press('Escape');
    await expect.poll(() => hashOf(page)).toBe('#operation=upgrade');
    expect(await focused(page)).toBe(cell);
    await press('Tab', 'Enter');
    await shown(region(page, 'Findings').locator('[open] .command')).toEqual([
      expect.stringContaining('budget-selects-unscalable'),
    ]);
  });

  it('shows adoption by owner, where not seen is not complying', async () => {
    const page = await open(formatCheckHtml(reportOf(fleetOf(2))), '#rule=no-node-fits');
    await shown(page.locator('.owner .progress')).toEqual([
      'team-00 of 1 comply · 1 not seen',
      'team-10 of 1 comply · 1 not seen',
    ]);
    await page.getByRole('combobox', { name: 'Rule' }).selectOption(FLEET_RULE);
    await shown(page.locator('.owner dl').first()).toEqual([
      'LeftDeployment space-0/service-0 (apps/0)',
    ]);
  });

  it('draws the trend of all, and of one team', async () => {
    const history = [150, 100, 50].map((size, day) =>
      runOf(fleetOf(size), new Date(2026, 0, day + 1)),
    );
    const page = await open(formatCheckHtml(reportOf(fleetOf(50), { history })));
    const trend = region(page, 'Trend');
    await shown(trend.locator('.legend li')).toContain('Errors: 150 → 50');
    await page.getByRole('combobox', { name: 'Owner' }).selectOption('team-7');
    await shown(trend.locator('.legend li')).toContain('Errors: 3 → 1');
    await shown(trend.locator('.dot.bad title')).toHaveLength(3);
  });

  it('shows problems, the baseline and repositories', async () => {
    const fleet = fleetOf(2);
    const [fresh, known] = fleet.findings;
    const shop = {
      ...fleet,
      repository: 'shop',
      findings: [fresh],
      baseline: { known: [known], fixed: [{ ...fresh, file: 'old.yaml' }] },
      problems: [{ message: 'The chart did not render.', location: { file: 'chart' } }],
    };
    const merged = mergeResults([shop, { ...fleetOf(5), repository: 'blog' }]);
    const page = await open(formatCheckHtml(reportOf(merged)));
    await page.getByRole('combobox', { name: 'Repository' }).selectOption('shop');
    await rows(page).toEqual(['service-0', 'service-1']);
    await shown(region(page, 'Findings').locator('.message')).toEqual([fresh.message]);
    await shown(region(page, 'Known in the baseline').locator('.message')).toEqual([known.message]);
    expect(await region(page, 'Fixed since the baseline').innerText()).toContain('shop/old.yaml');
    expect(await region(page, 'Problems').innerText()).toContain('The chart did not render.');
  });

  it('does not call all clear when an error belongs to no workload', async () => {
    const fleet = fleetOf(1);
    const workloads = examples.workloads.filter((each) => each.unit.endsWith('fixed'));
    const page = await open(formatCheckHtml(reportOf({ ...fleet, workloads })));
    await shown(page.locator('h1')).toEqual(['1 error outside these workloads']);
  });

  it('keeps the document small with 10,000 workloads', async () => {
    const page = await open(formatCheckHtml(reportOf(fleetOf(10_000))));
    expect(await page.locator('*').count()).toBeLessThan(2000);
    await region(page, 'Workloads').getByRole('button', { name: 'Last' }).click();
    await rows(page).toContain('service-9999');
    await page.getByRole('searchbox').fill('service-4321');
    await rows(page).toEqual(['service-4321']);
  });

  it('counts a workload as not fully seen, even if it fails elsewhere', async () => {
    const { result } = await checked('examples/drain-hangs/broken');
    const workloads = result.workloads.filter(({ name }) => name === 'web');
    const page = await open(formatCheckHtml(reportOf({ ...result, workloads })));
    const tile = (label: string) => page.locator('.tiles div', { hasText: label }).locator('dd');
    await shown(tile('Workloads failing')).toEqual(['1']);
    await shown(tile('Not fully seen')).toEqual(['1']);
  });

  it('fits a phone, and follows its theme until told otherwise', async () => {
    const page = await openExamples('#rule=no-drain-delay', { ...PHONE, colorScheme: 'dark' });
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    expect(await overflowOf(page)).toBe(0);
    expect(await background()).toBe('rgb(15, 19, 25)');
    await page.getByRole('button', { name: 'Light / dark' }).click();
    expect(await background()).toBe('rgb(246, 247, 249)');
  });
});

describe('timelines', () => {
  const SMALL_PHONE = { viewport: { width: 320, height: 600 } };
  const numberIn = async (locator: Locator, name: string) =>
    Number(await locator.first().getAttribute(name));

  it('draws a simulation from the built command, with pods as lanes', async () => {
    const file = join(project({}), 'deploy.html');
    const words = [
      'simulate',
      'deploy',
      'examples/peak-shared-pools/fixed',
      '-w',
      'Deployment/traefik',
    ];
    execFileSync(process.execPath, ['dist/cli/bin.js', ...words, '-o', file]);
    const page = await open(readFileSync(file, 'utf8'));
    await shown(page.locator('.outcome')).toEqual(['✓completes']);
    await shown(page.locator('.lane')).toHaveLength(4);
    const [old, fresh] = [0, 2].map((at) => page.locator('.lane').nth(at));
    const readyAt = await numberIn(fresh.locator('.ready'), 'x');
    expect(readyAt).toBeGreaterThan(await numberIn(fresh.locator('.starting'), 'x'));
    expect(await numberIn(old.locator('.terminating'), 'x')).toBe(readyAt);
    expect(await numberIn(old.locator('.mark circle'), 'cx')).toBe(readyAt);
  });

  it('shows where a drain is blocked, and why', async () => {
    const page = await open(formatSimulationHtml(await drainExample()), '', PHONE);
    await shown(page.locator('.lane .blocked')).toEqual(['web-1: eviction refused from 0 s']);
    expect(await region(page, 'Blocked').innerText()).toContain('Job shop/copy-assets');
    expect(await overflowOf(page)).toBe(0);
  });

  it('pages and filters a long upgrade on a small phone, with the result and the focus in view', async () => {
    const stuck = unit(nodes(32), running(['node-29']), budgetOf('minAvailable: 1'));
    const result = await simulate({ operation: 'upgrade', paths: [cluster(stuck)] });
    const page = await open(formatSimulationHtml(result), '', SMALL_PHONE);
    const expectInView = async (...locators: Locator[]) => {
      for (const locator of [...locators, page.locator(':focus')]) {
        const { y, height } = await locator.first().boundingBox();
        expect([y > -1, y + height <= SMALL_PHONE.viewport.height]).toEqual([true, true]);
      }
    };
    const when = /about (.*?),/.exec(result.summary)?.[1];
    await shown(page.locator('.moment')).toEqual([`Time is up: ${when}`]);
    await shown(page.locator('.lane .name title').first()).toEqual(['node-29']);

    for (const [name, item] of [
      ['Timeline', '.lane'],
      ['Events', 'tbody tr'],
    ]) {
      await region(page, name).getByRole('button', { name: 'Last' }).press('Enter');
      await region(page, name).getByRole('button', { name: 'Previous' }).press('Enter');
      await shown(page.locator(':focus')).toEqual(['Previous']);
      await expectInView(region(page, name).locator(item));
    }
    await page.getByLabel('Only trouble').press('Space');
    await shown(page.locator('.time')).toEqual([expect.any(String), when]);
    await expectInView(page.locator('.event').last());
    expect(await overflowOf(page)).toBe(0);
  });

  it('keeps the words of a table whole, and all its columns in view, on a small phone', async () => {
    const zones = ['a', 'b', 'c'].map((zone) =>
      node(zone, { labels: `${ZONE}: eu-central-1${zone}` }),
    );
    const paths = [cluster(unit(zones, running(['a'], '', { name: 'recommendations' })))];
    const page = await open(
      formatSimulationHtml(await simulate({ operation: 'outage', paths })),
      '',
      SMALL_PHONE,
    );
    const table = region(page, 'Workloads against zones');
    expect((await table.getByText('recommendations').boundingBox()).height).toBeLessThan(25);
    const { x, width } = await table.locator('.badge').last().boundingBox();
    expect(x + width).toBeLessThan(SMALL_PHONE.viewport.width);
  });

  it('draws a drill’s signals, lost requests and latency on one axis', async () => {
    const page = await open(formatDrillHtml(rollout));
    await shown(page.locator('.lane')).toHaveLength(rollout.timeline.length);
    const bars = await page.locator('.requests.lost').allTextContents();
    const lost = bars.reduce((total, text) => total + Number(/(\d+) lost/.exec(text)?.[1]), 0);
    expect(lost).toBe(rollout.requests.lost);
    await shown(page.locator('.panel .title')).toContainEqual(
      expect.stringContaining(`Lost: ${lost}r`),
    );

    const signal = await numberIn(
      page.locator('.lane .mark', { hasText: 'SIGTERM' }).locator('circle'),
      'cx',
    );
    const [start, width] = await Promise.all(
      ['x', 'width'].map((name) => numberIn(page.locator('.requests.lost'), name)),
    );
    expect(start + width + 1).toBeGreaterThanOrEqual(signal);
    expect(await numberIn(page.locator('.requests.ok'), 'x')).toBeLessThan(signal);
    expect(await page.locator('.latency').first().getAttribute('d')).toMatch(
      /^M[\d. h]+(L[\d. ]+){3}/,
    );

    await page.setViewportSize(PHONE.viewport);
    await expect.poll(() => numberIn(page.locator('.drawing svg'), 'width')).toBeLessThan(390);
    expect(await overflowOf(page)).toBe(0);
  });
});

describe('hostile text', () => {
  const MARKUP = `</script></title><img src=x onerror="document.title='run'"><!-- ' " & :: #a=b`;
  const WORDS = new Set([
    'kind',
    'severity',
    'operation',
    'fix',
    'state',
    'type',
    'cause',
    'outcome',
    'drill',
    'deploy',
    'drain',
    'restart',
    'upgrade',
    'peak',
  ]);

  /** Every string that a user can have a hand in. */
  const spoiled = <Result>(result: Result): Result =>
    JSON.parse(JSON.stringify(result), (key, value) =>
      typeof value === 'string' && !WORDS.has(key) ? `${value}${MARKUP}\n\u001B[2J\u202e` : value,
    );

  async function expectOnlyText(page: Page) {
    // A disclosure makes its content when it opens, and that may hold others.
    for (let depth = 0; depth < 3; depth++)
      await page.evaluate(`new Promise((done) => {
        for (const each of document.querySelectorAll('details')) each.open = true;
        setTimeout(done, 30);
      })`);
    const text = await page.locator('main').innerText();
    expect(text).toContain(`${MARKUP} \ufffd[2J\ufffd`);
    expect(text).not.toContain('\u202e');
    expect(await page.locator('img').count()).toBe(0);
    expect(await page.title()).toMatch(/ · seatrial$/);
  }

  it('stays text in a check, and in its links', async () => {
    const result = spoiled({
      ...fleetOf(3),
      repository: 'shop',
      problems: [{ message: 'Unread' }],
    });
    const page = await open(formatCheckHtml(reportOf(result)));
    await expectOnlyText(page);
    await region(page, 'Owners').getByRole('link', { name: 'team-1' }).click();
    await rows(page).toEqual([expect.stringContaining(`service-1${MARKUP}`)]);
    await page.locator('.cell.bad').first().click();
    await shown(page.getByRole('dialog').locator('.message')).toEqual([
      expect.stringContaining(MARKUP),
    ]);
    await expectOnlyText(page);
  });

  it('stays text from a file’s name through to the page', async () => {
    const root = project({
      [`<img src=x>'".yaml`]: readFileSync('examples/upgrade-breaks/broken/ledger.yaml'),
    });
    const page = await open((await seatrial(root, ['check', '--format', 'html'])).stdout);
    expect(await region(page, 'Findings').innerText()).toContain(`<img src=x>'".yaml:`);
    expect(await page.locator('img').count()).toBe(0);
  });

  it('stays text in a simulation and a drill', async () => {
    for (const report of [
      formatSimulationHtml(spoiled(await drainExample())),
      formatDrillHtml(spoiled(rollout)),
    ]) {
      const page = await open(report);
      await shown(page.locator('.lane .name title').last()).toEqual([
        expect.stringContaining(MARKUP),
      ]);
      await expectOnlyText(page);
    }
  });
});
