import { describe, expect, it } from 'vitest';
import { fixed, promised } from './support/fixing.ts';
import { blocked, chart, project } from './support/project.ts';

const RENDER = `---\n# Source: shop/charts/web/templates/web.yaml\n${blocked()}`;
const ARGS = ['k8s', '--unsafe'];

describe('the committed output of helm template', () => {
  it.each([
    ['its chart is in the repository', chart('charts/shop'), 'the chart in charts/shop,'],
    [
      'a script renders its chart',
      { Makefile: 'all:\n\thelm template a vendor/shop \\\n\t  --output-dir $(OUT)\n' },
      'the chart shop by Makefile,',
    ],
    [
      'kpt renders its chart',
      { 'pkg/charts.yaml': 'kind: RenderHelmChart\nhelmCharts: [{chartArgs: {name: shop}}]\n' },
      'by pkg/charts.yaml',
    ],
    [
      'a workflow writes it',
      { '.github/workflows/render.yml': 'run: helm template "$CHART" > k8s/all.yaml\n' },
      'by .github/workflows/render.yml',
    ],
    [
      'it warns of edits',
      { 'k8s/all.yaml': `# Generated. DO NOT EDIT.\n${RENDER}` },
      'says not to',
    ],
  ])('is left alone, and not promised, if %s', async (_, files, reason) => {
    const root = project({ '.git/HEAD': '', 'k8s/all.yaml': RENDER, ...files });
    expect(await promised(root, ['k8s'])).toEqual({ safe: 0, unsafe: 0 });
    const { edits, reasons } = await fixed(root, ARGS);
    expect(edits).toEqual([]);
    expect(reasons.join()).toContain(reason);
  });

  it('is edited if nothing shows that it is rendered again', async () => {
    const root = project({
      ...chart('charts/other'),
      'k8s/all.yaml': RENDER,
      'README.md': 'This began as helm template shop > k8s/all.yaml\n',
      'lint.sh': 'helm template shop > /dev/null 2>&1\nhelm template other > other.yaml\n',
    });
    expect((await fixed(root, ARGS)).edits).toContain('k8s/all.yaml + maxUnavailable: 1');
  });
});
