import { describe, expect, it } from 'vitest';
import { contentsOfFiles } from '../../../test/support/images.ts';

async function read(command, files = {}, steps = '') {
  const { programs, unseen } = await contentsOfFiles({
    Dockerfile: `FROM ruby:3.3-slim\nWORKDIR /rails\nCOPY . .\n${steps}\nCMD ${JSON.stringify(command.split(' '))}`,
    'Gemfile.lock': 'GEM\n  specs:\n    puma (6.4.2)\n      nio4r (~> 2.0)\n',
    ...files,
  });
  return { ...programs[0].facts, name: programs[0].reader?.name, unseen };
}

describe('puma', () => {
  const BINSTUB = '#!/usr/bin/env ruby\nrequire "rails/commands"';
  const RAILS = {
    'bin/rails': BINSTUB,
    'bin/thrust': BINSTUB,
    'bin/docker-entrypoint':
      '#!/bin/bash -e\nif [ "${@: -1:1}" == "server" ]; then\n  ./bin/rails db:prepare\nfi\nexec "${@}"',
    'config/puma.rb':
      'count = ENV.fetch("RAILS_MAX_THREADS", 3)\nthreads count, count\nport ENV.fetch("PORT") { 3000 }',
  };
  const poolOf = ({ pools, unseen }) =>
    unseen[0] ?? `${pools[0].workers?.value ?? '?'} at ${pools[0].addresses.join()}`;

  it.each([
    ['./bin/thrust ./bin/rails server', '3 at :3000,:80'],
    ['bundle exec rails s -p 81', '3 at :81'],
    ['ruby bin/rails server -u puma', '3 at :3000'],
    ['bundle exec puma -w 2 -t 1:8 -b tcp://0.0.0.0:82', '16 at :82'],
    ['puma -C -', '5 at :9292'],
    ['bundle exec pumactl start', '3 at :3000'],
    ['pumactl -C tcp://127.0.0.1:9293 -p 1 start', '3 at :3000'],
    ['pumactl start -F gone.rb', 'gone.rb could not be read'],
    ['rackup', '3 at :3000'],
    ['rails s -u thin', expect.stringContaining('not known to be puma')],
    ['puma -C gone.rb', 'gone.rb could not be read'],
  ])('is started by %s', async (command, expected) => {
    const steps = 'ENTRYPOINT ["/rails/bin/docker-entrypoint"]';
    expect(poolOf(await read(command, RAILS, steps))).toEqual(expected);
  });

  it.each([
    ['workers Integer(ENV["N"] || 2)', '10 at :9292'],
    ['if ENV["RAILS_ENV"] == "production"\n workers 4\nelse\n workers 1\nend', '20 at :9292'],
    ['workers 4 unless ENV.fetch("RAILS_ENV", "") == "production"', '5 at :9292'],
    ['workers 4 if big?', '? at :9292'],
    ['n = 1\nn = 2 if big?\nworkers n', '? at :9292'],
    ['p = 90\nbind "tcp://0.0.0.0:#{p + 1}?backlog=9"', '5 at :91'],
    ['instance_eval File.read("base.rb")', "puma's settings load another file"],
  ])('reads %j', async (text, expected) => {
    const facts = await read('puma', { 'config/puma.rb': text }, 'ENV RAILS_ENV=production');
    expect(poolOf(facts)).toBe(expected);
  });

  it.each([
    ['', undefined, 20],
    ['worker_shutdown_timeout 60\npersistent_timeout 75', undefined, 75],
    ['workers 2\nworker_shutdown_timeout 60', 60, 20],
    ['workers 2\nforce_shutdown_after 60', 30, 20],
    ['force_shutdown_after 45\nenable_keep_alives false', 45, undefined],
  ])('with %j has a deadline of %s', async (text, deadline, keepAlive) => {
    const { shutdown, keepAliveSeconds } = await read('puma', { 'config/puma.rb': text });
    expect([shutdown.deadlineSeconds?.value, keepAliveSeconds?.value]).toEqual([
      deadline,
      keepAlive,
    ]);
  });

  it('serves a Sinatra application', async () => {
    const app = { 'app.rb': 'require "sinatra"\nset :port, ENV["P"]' };
    expect(poolOf(await read('bundle exec ruby app.rb', app, 'ENV P=6060'))).toBe('5 at :6060');
  });
});

it.each([
  ['', '', 25],
  [' -t 40', ':timeout: 8', 40],
  ['', ':concurrency: 5\n:timeout: 60 # slow', 60],
  ['', 'timeout: <%= ENV.fetch("T", 50) %>', 50],
  [' -e production', ':timeout: 8\nproduction:\n  :timeout: 90\nstaging:\n  :timeout: 1', 90],
  ['', '<% if slow? %>\n:timeout: 90\n<% end %>', undefined],
])('sidekiq%s with %j has a timeout of %s', async (flags, text, seconds) => {
  const facts = await read(`bundle exec sidekiq${flags}`, { 'config/sidekiq.yml': text });
  expect([facts.name, facts.shutdown?.deadlineSeconds.value]).toEqual(['Sidekiq', seconds]);
});

it.each([
  ['', 'unhandled'],
  ['trap("INT") { stop }', 'unhandled'],
  ['%w[INT TERM].each { |name| Signal.trap(name) { done = true } }', 'handled'],
  ['require_relative "lib/stop"', 'handled'],
  ['begin\n work\nrescue SignalException\n finish\nend', 'handled'],
  ['trap(:SIGTERM) { puts "bye"; exit }', 'exits'],
  ['trap("TERM") { exit }\nat_exit { worker.join }', 'handled'],
  ['trap("TERM") { puts "bye" }', 'ignores'],
  ['trap("TERM", "IGNORE")', 'ignores'],
  ['trap(name) { stop }', 'unseen'],
  ['require_relative "gone"', 'unseen'],
  ['require "karafka"', 'unseen'],
])('a script with %j is %s', async (text, expected) => {
  const { shutdown } = await read('ruby work.rb', {
    'work.rb': `require "json"\n${text}\nloop { work }`,
    'lib/stop.rb': 'Signal.trap("TERM") { $done = true }',
  });
  const { isHandled, exitsAt, ignoresAt } = shutdown?.handler ?? {};
  const found = [
    [!shutdown, 'unseen'],
    [exitsAt, 'exits'],
    [ignoresAt, 'ignores'],
    [isHandled, 'handled'],
  ].find(([holds]) => holds);
  expect(found?.[1] ?? 'unhandled').toBe(expected);
});

it.each(['puma', 'sidekiq'])(
  'assumes no defaults for %s in an image that it has not seen',
  async (name) => {
    const Dockerfile = `FROM vendor/app:1\nENTRYPOINT ["bundle", "exec", "${name}"]`;
    expect((await contentsOfFiles({ Dockerfile })).unseen).toEqual([
      expect.stringContaining(`config/${name}`),
    ]);
  },
);
