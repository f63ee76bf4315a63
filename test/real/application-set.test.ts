import { resolve } from 'node:path';
import { describe, expect, it } from 'vitest';
import { expanded } from '../support/application-sets.ts';
import { usePath } from '../support/project.ts';

const TOOLS = process.env.SEATRIAL_TOOLS ?? '.tools';
const GO = { goTemplate: true };

describe.each(['bin', 'helm3/bin'])(
  "an ApplicationSet's Go templates, with helm in %s",
  (folder) => {
    it("have Sprig's functions and Argo CD's own", async () => {
      usePath(resolve(TOOLS, folder));
      const elements = [{ branch: 'Fix/the_Long.name', pods: 2, zones: ['a', 'b'] }];
      const cases = {
        '{{ .branch | normalize }}': 'fix-the-long.name',
        '{{ slugify .branch }}': 'fix-the-long-name',
        '{{ .branch | slugify 10 }}': 'fix-the',
        '{{ slugify 10 false .branch }}': 'fix-the-lo',
        '{{ range .zones -}} "{{ . }}" {{- end }}': '"a""b"',
        '{{ .pods }} {{ .absent }} {{ default "lookup }}" .env }}': '2 <no value> lookup }}',
      };
      const { names } = await expanded({ list: { elements } }, Object.keys(cases).join('\n'), GO);
      expect(names).toEqual([Object.values(cases).join('\n')]);
    });

    it('can feed a list from the first generator of a matrix', async () => {
      usePath(resolve(TOOLS, folder));
      const generators = [
        { list: { elements: [{ apps: [{ app: 'a' }] }, { apps: [{ app: 'b' }] }] } },
        { list: { elementsYaml: '{{ .apps | toJson }}' } },
      ];
      const templatePatch =
        'metadata:\n{{- if eq .app "b" }}\n  name: patched\n{{- else }} {}{{ end }}';
      const { names } = await expanded({ matrix: { generators } }, '{{ .app }}', {
        ...GO,
        templatePatch,
      });
      expect(names).toEqual(['a', 'patched']);
    });

    it.each(['{{ env "HOME" }}', '{{ tpl "a" . }}', '{{ fail "no" }}'])(
      'leave %s not seen',
      async (name) => {
        usePath(resolve(TOOLS, folder));
        const { names, gaps } = await expanded({ list: { elements: [{ a: 'x' }] } }, name, GO);
        expect([names, gaps.map(({ why }) => why.code)]).toEqual([[], ['not-understood']]);
      },
    );
  },
);
