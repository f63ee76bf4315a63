import { expect, it } from 'vitest';
import type { Verdict, WorkloadResult } from '../../check/result.ts';
import { Terminal } from '../terminal.ts';
import { tableLines } from './table.ts';

const workload = (name: string, environment: string, drain: Verdict): WorkloadResult => ({
  kind: 'Deployment',
  namespace: 'default',
  name,
  unit: `charts/app (${name} in ${environment})`,
  environment,
  isEnvironmentDeclared: true,
  verdicts: { deploy: 'clear', drain, restart: 'clear', upgrade: 'clear', peak: 'clear' },
  notes: [],
  unseen: [],
  owner: '',
  scopes: [],
  failing: [],
});
const tableOf = (workloads: WorkloadResult[]) =>
  tableLines(workloads, new Terminal(80)).join('\n').replaceAll(/ +/g, ' ');
const fleet = (drainOf: (service: number, environment: number) => Verdict) =>
  Array.from({ length: 300 }, (_, at) => {
    const [service, environment] = [Math.floor(at / 10), at % 10];
    return workload(`s${service}`, `e${environment}`, drainOf(service, environment));
  });

it('groups the releases of an environment', () => {
  const rows = [
    workload('a', 'prod', 'fails'),
    workload('a', 'dev', 'clear'),
    workload('b', 'prod', 'clear'),
  ];
  expect(tableOf(rows)).toMatch(/\nprod\n Deployment a .*\n Deployment b .*\ndev\n Deployment a /);
});

it('gives a row once for all the environments that have it', () => {
  const table = tableOf(
    fleet((service, environment) => (service === 0 || service === environment ? 'fails' : 'clear')),
  );
  expect(table).toContain('e0, e1, e2 and 7 more\n Deployment s0 ✓ ✗');
  expect(table).toContain('\ne5\n Deployment s5 ✓ ✗');
  expect(table).toContain('281 workloads');
});

it('counts the rows that it has no room for', () => {
  const table = tableOf(
    fleet((service, environment) => (environment <= service % 9 ? 'fails' : 'at-risk')),
  );
  expect(table.match(/Deployment/g)).toHaveLength(40);
  expect(table).toMatch(/\d+ workloads ✓ !/);
});
