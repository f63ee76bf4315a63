import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { marked } from 'marked';
import { describe, expect, it } from 'vitest';
import { formatMarkdown } from '../src/report/markdown.ts';
import { codeInCell, prose } from '../src/report/markdown/inert.ts';
import { formatSarif } from '../src/report/sarif.ts';
import { adoptionOf } from '../src/track/adoption.ts';
import { PAIRED_EXAMPLE_PATHS, PAIRED_EXAMPLES } from './support/examples.ts';
import { manifests } from './support/manifests.ts';
import {
  blocked,
  budget,
  checked,
  deployment,
  project,
  seatrial,
  sound,
  write,
} from './support/project.ts';
import {
  parseJunit,
  parseMetrics,
  parseSarif,
  parseWorkflowCommands,
  parseXml,
  readRendered,
} from './support/reports.ts';

const BROKEN = 'apiVersion: v1\nkind: Service\nmetadata: [\n';
const BASELINE = ['--baseline', 'baseline.json'];

async function printed(format: string, root: string, args: string[] = [], stdin = '') {
  return (
    await seatrial(root, ['check', '--no-confirm-fixes', '--format', format, ...args], { stdin })
  ).stdout;
}

/** Against its baseline, "old" is known, "mended" is fixed and "new" is new. */
async function projectWithBaseline() {
  const root = project({ 'old.yaml': blocked('old'), 'mended.yaml': blocked('mended') });
  await seatrial(root, ['check', ...BASELINE, '--update-baseline']);
  write(root, { 'mended.yaml': sound('mended'), 'new.yaml': blocked('new') });
  return root;
}

describe('SARIF', () => {
  const run = async (root: string, args?: string[], stdin?: string) =>
    parseSarif(await printed('sarif', root, args, stdin));
  const fingerprints = (files: Record<string, string>) => fingerprintsIn(project(files));
  const fingerprintsIn = async (root: string) =>
    (await run(root, ['--advice'])).results
      .map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash)
      .toSorted();

  it('is valid for the examples, and gives each result its rule and each rule its help', async () => {
    const { results, tool, invocations } = await run('.', [...PAIRED_EXAMPLE_PATHS, '--advice']);
    expect(invocations[0].executionSuccessful).toBe(true);
    expect(new Set(results.map(({ level }) => level))).toEqual(
      new Set(['error', 'warning', 'note']),
    );
    for (const { ruleId, ruleIndex } of results)
      expect(tool.driver.rules[ruleIndex].id).toBe(ruleId);
    for (const { id, fullDescription, shortDescription, help } of tool.driver.rules) {
      // GitHub's limit.
      expect(fullDescription.text.length, id).toBeLessThanOrEqual(1024);
      expect(fullDescription.text).toContain(shortDescription.text);
      expect(readRendered(await marked(help.markdown)).tags, id).toEqual(
        'p p strong pre p strong'.split(' '),
      );
    }
  });

  it('points at the value, and links to related lines from the message', async () => {
    const root = project({ 'k8s/pdb.yaml': budget(2), 'k8s/web.yaml': deployment() });
    const [{ locations, relatedLocations, message }] = (await run(root)).results;
    const { artifactLocation, region } = locations[0].physicalLocation;
    expect(artifactLocation).toEqual({ uri: 'k8s/pdb.yaml', uriBaseId: '%SRCROOT%' });
    const line = budget(2).split('\n')[region.startLine - 1];
    expect(line.slice(region.startColumn - 1, region.endColumn - 1)).toBe('minAvailable: 2');
    expect(relatedLocations).toMatchObject([
      { id: 1, physicalLocation: { artifactLocation: { uri: 'k8s/web.yaml' } } },
    ]);
    expect(message.text).toContain(`[${relatedLocations[0].message.text}](1)`);
  });

  it('has URIs for standard input and for a file elsewhere', async () => {
    const artifactIn = ({ results }) => results[0].locations[0].physicalLocation.artifactLocation;
    expect(artifactIn(await run(project({}), ['-'], blocked()))).toEqual({ uri: '%3Cstdin%3E' });
    const [here, file] = [project({}), join(project({ 'a b#.yaml': blocked() }), 'a b#.yaml')];
    const { uri } = artifactIn(await run(here, [file]));
    expect(new URL(uri, pathToFileURL(`${here}/`)).href).toBe(pathToFileURL(file).href);
  });

  it('is not successful if input could not be read', async () => {
    const [invocation] = (await run(project({ 'a.yaml': sound(), 'b.yaml': BROKEN }))).invocations;
    expect(invocation.executionSuccessful).toBe(false);
    expect(invocation.toolExecutionNotifications[0]).toMatchObject({
      level: 'error',
      locations: [{ physicalLocation: { artifactLocation: { uri: 'b.yaml' } } }],
    });
  });

  it('leaves out what the baseline lists, and says so', async () => {
    const sarif = await run(await projectWithBaseline(), BASELINE);
    expect(sarif.results).toMatchObject([{ baselineState: 'new' }]);
    expect(JSON.stringify(sarif)).toContain('Left out: 1 finding that the baseline lists.');
  });

  it('keeps the worst 25,000 results, and says what it cut', async () => {
    const { result, findings } = await checked(project({ 'a.yaml': blocked() }));
    const many = Array.from({ length: 25_002 }, (_, index) => ({
      ...findings[0],
      related: [],
      severity: index < 3 ? ('warning' as const) : ('error' as const),
    }));
    const report = { hasAdvice: false, adoption: [], history: [] };
    const [{ results, invocations }] = JSON.parse(
      formatSarif({ ...report, result: { ...result, findings: many } }),
    ).runs;
    expect(results).toHaveLength(25_000);
    expect(results.findIndex(({ level }) => level !== 'error')).toBe(24_999);
    expect(JSON.stringify(invocations)).toContain('2 findings (warning: 2)');
  });

  it('keeps fingerprints when lines move and files are renamed, split or reordered', async () => {
    const before = await fingerprints({ 'a.yaml': `${blocked('a')}---\n${blocked('b')}` });
    expect(before.length).toBeGreaterThan(2);
    expect(
      await fingerprints({
        'k8s/1.yaml': `# moved\n${budget(2, 'b')}---\n${deployment('b')}`,
        'k8s/2.yaml': blocked('a'),
      }),
    ).toEqual(before);
  });

  it('keeps the fingerprints of all the examples when their folder moves', async () => {
    const [before, after] = await Promise.all(
      ['examples', 'deep/moved'].map(async (folder) => {
        const root = project({});
        for (const name of PAIRED_EXAMPLES)
          cpSync(join('examples', name), join(root, folder, name), { recursive: true });
        return fingerprintsIn(root);
      }),
    );
    expect(new Set(before).size).toBe(before.length);
    expect(after).toEqual(before);
  });

  it('keeps the fingerprint of a finding whose figures change', async () => {
    expect(await fingerprints({ 'a.yaml': blocked().replaceAll(': 2\n', ': 3\n') })).toEqual(
      await fingerprints({ 'a.yaml': blocked() }),
    );
  });

  it('gives copies of a manifest fingerprints of their own', async () => {
    const one = await fingerprints({ 'a/web.yaml': blocked() });
    const two = await fingerprints({ 'a/web.yaml': blocked(), 'b/web.yaml': blocked() });
    expect(new Set(two).size).toBe(2 * one.length);
    expect(two).toEqual(expect.arrayContaining(one));
  });
});

describe('JUnit', () => {
  it('has a case for each problem, finding, clear workload and thing not seen', async () => {
    const root = await projectWithBaseline();
    write(root, {
      'broken.yaml': BROKEN,
      'job.yaml': manifests(
        '{ kind: Job, metadata: { name: once }, spec: { template: { spec: { containers: [{ name: once, image: postgres }] } } } }',
      ),
    });
    const xml = await printed('junit', root, BASELINE);
    const cases = parseJunit(xml);
    expect(cases.map(({ suite, outcome, name }) => `${suite} ${outcome} ${name}`)).toEqual([
      'seatrial.input error broken.yaml',
      'seatrial.drain failure budget-allows-nothing: PodDisruptionBudget new in new.yaml',
      'seatrial.drain skipped budget-allows-nothing: PodDisruptionBudget old in old.yaml',
      'seatrial.clear passed Job once in .',
      expect.stringMatching(/^seatrial.unseen skipped /),
      expect.stringMatching(/^seatrial.unseen skipped /),
    ]);
    expect(cases[1].text).toMatch(/minAvailable: 2\n.*help: /s);
    expect(parseXml(xml).attributes).toMatchObject({ tests: '6', failures: '1', errors: '1' });
  });

  it('names no two cases of a suite alike', async () => {
    const root = project({ 'a.yaml': `${BROKEN}---\n${BROKEN}---\n${sound()}` });
    const errors = parseJunit(await printed('junit', root)).filter(
      (each) => each.outcome === 'error',
    );
    expect(errors.map(({ name }) => name)).toEqual(['a.yaml', 'a.yaml (2)']);
  });
});

describe('GitHub annotations', () => {
  it('marks the line, and tells of related lines and the way out', async () => {
    const root = project({ 'pdb.yaml': budget(2), 'web.yaml': deployment() });
    const [{ location, help }] = (await checked(root)).findings;
    const [{ command, properties, data }] = parseWorkflowCommands(await printed('github', root));
    expect({ command, ...properties }).toEqual({
      command: 'error',
      file: 'pdb.yaml',
      line: String(location.line),
      col: String(location.column),
      title: 'budget-allows-nothing (drain)',
    });
    expect(data).toMatch(/\nweb\.yaml:\d+: /);
    expect(data).toContain(`\nhelp: ${help}`);
  });

  it('names no file for standard input', async () => {
    const [first] = parseWorkflowCommands(await printed('github', project({}), ['-'], blocked()));
    expect(Object.keys(first.properties)).toEqual(['title']);
  });

  it('leaves out what the baseline lists, and says so', async () => {
    const log = await printed('github', await projectWithBaseline(), BASELINE);
    const files = parseWorkflowCommands(log).flatMap(({ properties }) => properties.file ?? []);
    expect(files).toEqual(['new.yaml']);
    expect(log).toContain('The baseline sets aside 1 more, and 1 that it lists is fixed.');
  });
});

describe('Markdown', () => {
  it('has the summary, matrix, findings, baseline, what was not seen and adoption', async () => {
    const args = [...BASELINE, '--adoption', 'budget-allows-nothing', '--kube-version', '1.34'];
    expect(await printed('markdown', await projectWithBaseline(), args)).toMatchSnapshot();
  });

  it.each([1, 5000])(
    'fits a comment, with every section, if names are %i times as long',
    async (times) => {
      const { result: small } = await checked(project({ 'a.yaml': blocked(), 'b.yaml': BROKEN }));
      const name = '`語 @'.repeat(times);
      const many = <Item>(item: Item) => Array.from({ length: 2000 }, () => item);
      const [first] = small.findings;
      const object = { ...first.object, name };
      const finding = {
        ...first,
        object,
        message: name,
        help: name,
        related: many(first.related[0]),
      };
      const result = {
        ...small,
        kubeVersion: name,
        findings: many(finding),
        workloads: many({ ...small.workloads[0], name }).map((each, at) => ({
          ...each,
          owner: `${at}`,
        })),
        problems: many({ message: name, location: { file: name } }),
        unseen: [{ reason: name, subject: name }],
        baseline: { known: many(finding), fixed: many({ ...finding, file: name }) },
      };
      const page = formatMarkdown({
        result,
        hasAdvice: false,
        adoption: adoptionOf(result),
        history: [],
      });
      expect(page.length).toBeLessThanOrEqual(65_536);
      expect(Buffer.byteLength(page)).toBeGreaterThan(30_000);
      expect(page.match(/^### .*/gm)).toHaveLength(5);
      expect(page).toContain('</details>');
      expect(page).toMatch(/_19\d\d more did not fit here\._/);
    },
  );

  it('makes no markup of any text', () => {
    const pieces = [...'`*_~[]()<>|\\!#@&:.$"-/ a1\n'.split(''), 'www.', 'http://', '<b>', '``'];
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 30 }), (text) => {
        const page = `So ${prose(text)}\n\n| ${codeInCell(text)} | b |\n| - | - |\n`;
        const { tags, outsideCode } = readRendered(marked(page, { async: false }));
        expect(tags).toEqual(['p', 'table', 'thead', 'tr', 'th', 'th']);
        expect(outsideCode).not.toMatch(/[@#$`]/);
      }),
      { numRuns: 2000 },
    );
  });
});

describe('Prometheus text', () => {
  const valuesIn = (text: string) => (name: string, wanted: Record<string, string>) =>
    parseMetrics(text)
      .filter((sample) => sample.name === `seatrial_${name}`)
      .filter(({ labels }) => Object.entries(wanted).every(([key, value]) => labels[key] === value))
      .map(({ value }) => value);

  it('counts known findings too, and new ones apart', async () => {
    const values = valuesIn(await printed('prometheus', await projectWithBaseline(), BASELINE));
    const rule = 'budget-allows-nothing';
    expect(values('findings', { rule, severity: 'error', owner: 'default' })).toEqual([2]);
    expect(values('new_findings', {})).toEqual([1, 0]);
    expect(values('workload_verdicts', { operation: 'drain', verdict: 'fails' })).toEqual([2]);
    expect(values('workload_verdicts', { operation: 'drain', verdict: 'unseen' })).toEqual([1]);
    expect(values('containers', { read: 'false' })).toEqual([3]);
    expect(values('adoption_workloads', { rule })).toEqual([1, 2, 0]);
    expect(values('problems', {})).toEqual([0]);
  });

  it('adds up owners whose names are written alike', async () => {
    const owned = (name: string, team: string) =>
      manifests(`{ kind: Deployment, metadata: { name: ${name}, labels: { team: "${team}" } } }`);
    const root = project({ 'a.yaml': owned('a', 'x\\ty'), 'b.yaml': owned('b', 'x\\ny') });
    const values = valuesIn(await printed('prometheus', root));
    expect(values('workload_verdicts', { operation: 'peak', verdict: 'clear' })).toEqual([2]);
  });
});
