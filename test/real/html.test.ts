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
import { PAIRED_EXAMPLES } from '../support/examples.ts';
import { FLEET_RULE, fleetOf, reportOf } from '../support/fleet-report.ts';
import { repository } from '../support/git-repository.ts';
import { brokenWordsIn, isOnScreen } from '../support/on-screen.ts';
import { budgetOf, node, nodes, running, unit, ZONE } from '../support/placed.ts';
import { budget, checked, deployment, project, seatrial } from '../support/project.ts';
import { cluster } from '../support/simulated.ts';

const open = useChromium();
const PHONE = { viewport: { width: 390, height: 800 } };
/** A pod that cannot start, or that loses requests when it stops, breaks an upgrade too. */
const BROKEN_BY_UPGRADE = ['search', 'checkout', 'web', 'ledger', 'profiles'];

const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });
const hashOf = (page: Page) => new URL(page.url()).hash;
const shown = (locator: Locator) => expect.poll(() => locator.allTextContents());
const rows = (page: Page) => shown(page.locator('.workload strong'));
const focused = (page: Page) => page.locator(':focus').getAttribute('aria-label');
const overflowOf = (page: Page) =>
  page.evaluate('document.documentElement.scrollWidth - innerWidth');
const drainExample = () =>
  simulate({ operation: 'drain', paths: ['examples/drain-hangs/broken'], node: ['general-1'] });

let examples: CheckResult;
let rollout: DrillResult;
beforeAll(async () => {
  examples = await check({ cwd: 'examples', paths: PAIRED_EXAMPLES });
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
    await shown(region(page, 'Findings').locator('[open] summary').first()).toEqual([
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

  it('gives one number of workloads that are not fully seen', async () => {
    const page = await openExamples('');
    const tile = page.locator('.tiles div', { hasText: 'Not fully seen' }).locator('dd');
    const alert = await region(page, 'Not seen').innerText();
    expect(alert).toContain(`part of ${await tile.innerText()} workloads`);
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

describe('the report of several environments', () => {
  const overlay = (name: string, more = '') => ({
    [`overlays/${name}/kustomization.yaml`]: `namespace: ${name}\nnamePrefix: ${name}-
resources: [../../base]
labels: [{pairs: {team: ${name}-team}, includeTemplates: true}]\n${more}`,
  });
  const overlays = {
    'base/kustomization.yaml': 'resources: [web.yaml, budget.yaml]',
    'base/web.yaml': deployment(),
    'base/budget.yaml': budget(2),
    ...overlay('production'),
    ...overlay('staging'),
  };
  const pageOf = async (root: string, ...args: string[]) =>
    open((await seatrial(root, [...args, '--format', 'html'])).stdout);

  it('names in each view its own workload, also from a saved result', async () => {
    const root = project({ 'saved.json': (await checked(project(overlays))).stdout });
    const page = await pageOf(root, 'report', 'saved.json');
    const findings = region(page, 'Findings');
    await shown(page.locator('.workload .environment')).toEqual(['production', 'staging']);
    await shown(findings.locator('.message')).toEqual([expect.stringContaining('production-web')]);

    await page.getByLabel('in staging, drain: fails').click();
    await shown(page.getByRole('dialog').locator('.message')).toEqual([
      expect.stringContaining('staging-web'),
    ]);
    expect(await page.getByRole('dialog').innerText()).not.toContain('production');
    await page.keyboard.press('Escape');

    await region(page, 'Environments').getByRole('link', { name: 'staging' }).click();
    await rows(page).toEqual(['staging-web']);
    for (const hash of ['environment=staging', 'namespace=staging', 'owner=staging-team']) {
      await page.evaluate(`location.hash = '${hash}&severity=error,warning,advice'`);
      await shown(page.locator('.whose')).toEqual([
        expect.stringContaining(hash.slice(1).replace('=', ' ')),
      ]);
      await findings.locator('summary', { hasText: 'missing-identity-labels' }).click();
      await shown(findings.locator('.entry')).toContain('  team: staging-team');
      expect(await findings.innerText()).not.toContain('production');
    }
  });

  it('shows what a pull request will do', async () => {
    const root = repository(
      { ...overlays, 'base/budget.yaml': budget(1) },
      overlay('staging', 'replicas: [{name: web, count: 1}]'),
    );
    const page = await pageOf(root, 'check', '--against', 'main');
    const changes = region(page, 'What the change will do');
    await shown(changes.locator('li')).toEqual([
      expect.stringMatching(/staging-web.*2 .*1 replica/),
    ]);
    await changes.getByRole('link').click();
    await shown(page.locator('.standing')).toEqual([expect.stringContaining('With this change')]);

    const news = await pageOf(root, 'check', '--against', 'main', '--new-only');
    await shown(news.locator('h1')).toEqual(['1 finding that main does not have']);
    await shown(region(news, 'Worse than before').locator('li')).toEqual([
      expect.stringMatching(/staging-web.*drain.* from /),
    ]);
  });
});

describe('finding one’s way in a report', () => {
  const SMALLEST = { width: 320, height: 568 };
  const expectOnScreen = (locator: Locator) => expect.poll(() => isOnScreen(locator)).toBe(true);

  it('brings a page or a filter’s result into view, and keeps the focus', async () => {
    const page = await open(formatCheckHtml(reportOf(fleetOf(200))));
    const firstRow = page.locator('.workload').first();
    const owner = page.getByRole('combobox', { name: 'Owner' });
    const expectResultAnd = async (control: Locator) => {
      await expectOnScreen(firstRow);
      await expectOnScreen(control.and(page.locator(':focus')));
    };
    for (const size of [{ width: 1100, height: 600 }, SMALLEST]) {
      await page.setViewportSize(size);
      const next = region(page, 'Workloads').getByRole('button', { name: 'Next' });
      await region(page, 'Findings').scrollIntoViewIfNeeded();
      await next.press('Enter');
      await expectResultAnd(next);

      await page.evaluate('scrollTo(0, 1e5)');
      await owner.press('ArrowDown');
      await rows(page).toHaveLength(4);
      await expectResultAnd(owner);
      // Without its last filter the address ends in "#", which a browser takes for the top.
      await page.keyboard.press('ArrowUp');
      await rows(page).toHaveLength(20);
      await expectResultAnd(owner);

      await region(page, 'Owners').getByRole('link').first().press('Enter');
      await rows(page).toHaveLength(4);
      await expectResultAnd(page.locator('h2'));
      await page.getByRole('link', { name: 'Clear filters' }).press('Enter');
      await rows(page).toHaveLength(20);
      await expectResultAnd(page.locator('h2'));
    }
  });

  it('links from adoption only to findings, and says that a workload has gone', async () => {
    const fleet = fleetOf(2);
    // The second team's finding is ignored, so it is left and has nothing to show.
    const report = formatCheckHtml(reportOf({ ...fleet, findings: fleet.findings.slice(0, 1) }));
    const page = await open(
      report,
      `#rule=${FLEET_RULE}&workload=old:Deployment/space-1/service-1`,
    );
    await shown(page.getByRole('dialog').locator('h2')).toEqual([
      'This workload is not in this report',
    ]);
    await page.getByRole('dialog').getByRole('link').click();
    await shown(page.getByRole('dialog').locator('h2')).toEqual(['Deployment space-1/service-1']);
    await page.keyboard.press('Escape');

    await shown(page.locator('.owner')).toHaveLength(2);
    await shown(page.locator('.owner a')).toEqual(['team-0']);
    await page.evaluate(`location.hash = 'rule=no-node-fits'`);
    await shown(page.locator('.owner a')).toEqual([]);
  });

  it('shows every verdict and whole words at 320 px, with the menu and Close in reach', async () => {
    const workloads = examples.workloads.map((each) => ({
      ...each,
      owner: `${each.owner}engineering`,
    }));
    const report = formatCheckHtml(reportOf({ ...examples, workloads }, { hasAdvice: true }));
    const page = await open(report, '', { viewport: SMALLEST });
    for (const word of ['fails', 'at risk', 'down', 'not seen', 'clear', 'n/a'])
      expect(await page.locator(`.cell[aria-label$=": ${word}"]`).count()).toBeGreaterThan(0);
    await page.evaluate(
      `for (const each of document.querySelectorAll('details')) each.open = true`,
    );
    await shown(
      page.locator('.finding', { hasText: 'budget-selects-unscalable' }).first().locator('pre'),
    ).toEqual(['matchLabels:  app: web', 'labels:  app: web']);
    expect(await brokenWordsIn(page)).toEqual([]);
    expect(await overflowOf(page)).toBe(0);

    await page.evaluate('scrollTo(0, 1e5)');
    const toFilters = page.getByRole('navigation').getByRole('button', { name: 'Filters' });
    await expectOnScreen(toFilters);
    await toFilters.click();
    await expectOnScreen(page.getByRole('searchbox'));

    await page.locator('.workload').first().click();
    await page.getByRole('dialog').locator('dd').last().scrollIntoViewIfNeeded();
    await expectOnScreen(page.getByRole('button', { name: 'Close' }));
    expect(await brokenWordsIn(page)).toEqual([]);
  });

  it('opens a result that the first release saved', async () => {
    const saved = ['report', 'test/fixtures/released/result.json', '--format', 'html'];
    const page = await open((await seatrial('.', saved)).stdout);
    await page.locator('.cell.bad').first().click();
    await shown(page.getByRole('dialog').locator('.message')).not.toEqual([]);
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
