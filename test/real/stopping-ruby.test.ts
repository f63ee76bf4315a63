import { describe, it } from 'vitest';
import { contentsOfFiles } from '../support/images.ts';
import { recipeOf } from '../support/recipe-drill.ts';
import { IS_WHOLE } from '../support/sample.ts';
import { expectStopping } from '../support/stopping.ts';

const PUMA = 'puma -b tcp://127.0.0.1:$PORT';
/** Sidekiq gets a Redis of its own, which ends with the PID namespace. */
const WITH_REDIS =
  'redis-server --port 0 --unixsocket redis.sock --save "" & until [ -S redis.sock ]; do sleep 0.1; done; export REDIS_URL=unix://$PWD/redis.sock;';

/** Work that is to be cut takes long, so that a stalled machine cannot let it finish first. */
function stopping({ command, step = '', source = '', settings = '', ...given }, expect) {
  const files = `
  # Dockerfile
  FROM ruby:3.3-slim
  RUN gem install puma sinatra
  COPY . .
  ENV PORT=8080
  ${step}
  CMD exec ${command}
  # work.rb
  def work
    File.write("started", "")
    sleep ${given.outcome === 'finishes' ? 1 : 20}
    File.write("finished", "")
    "ok"
  end
  # config.ru
  require "./work"
  run ->(env) { [200, {}, [work]] }
  # config/puma.rb
  ${settings}
  # app.rb
  require_relative "work"
  ${source}`;
  return expectStopping({ files, ...given }, expect);
}

const script = (source, outcome, rule) => ({
  command: 'ruby app.rb',
  source,
  outcome,
  rule,
  isWorker: true,
});
const sidekiq = (step, outcome, rule) => ({
  ...script(
    'class Job; include Sidekiq::Worker; def perform = work; end; Job.perform_async',
    outcome,
    rule,
  ),
  command: 'sidekiq -r ./app.rb',
  argv: ['sh', '-c', `${WITH_REDIS} exec sidekiq -r ./app.rb`],
  step,
});

describe.concurrent('Ruby', { timeout: 180_000 }, () => {
  it('reads the recipe for puma as sound', async ({ expect }) => {
    const { programs } = await contentsOfFiles({
      Dockerfile: 'FROM ruby:3.3\nCOPY . .\nCMD ["puma"]',
      'config.ru': `${recipeOf('puma')}\nrun ->(env) { [200, {}, ["ok"]] }`,
    });
    expect(programs[0].facts.shutdown).toMatchObject({ delays: true, faults: [] });
  });

  const usual = {
    puma: { command: PUMA, outcome: 'finishes' },
    'puma with SIGQUIT': {
      command: PUMA,
      step: 'STOPSIGNAL SIGQUIT',
      outcome: 'cuts',
      rule: 'wrong-stop-signal',
    },
    Sidekiq: sidekiq('', 'finishes'),
    'a script with no trap': script('loop { work }', 'cuts', 'no-signal-handler'),
    'a script that sets a flag': script(
      'trap("TERM") { $done = true }; work until $done',
      'finishes',
    ),
  };
  const further = {
    'puma with workers': { command: `${PUMA} -w 1`, outcome: 'finishes' },
    'puma that is forced': {
      command: PUMA,
      settings: 'force_shutdown_after :immediately',
      outcome: 'cuts',
      rule: 'abrupt-shutdown',
    },
    'rackup with WEBrick': {
      command: 'rackup -s webrick -o 127.0.0.1 -p $PORT',
      outcome: 'finishes',
    },
    Sinatra: {
      command: 'ruby app.rb -o 127.0.0.1 -p $PORT',
      source: 'require "sinatra"; get("/work") { work }',
      outcome: 'finishes',
    },
    'Sidekiq with SIGQUIT': sidekiq('STOPSIGNAL SIGQUIT', 'cuts', 'wrong-stop-signal'),
    'a script that exits': script(
      'trap("TERM") { exit }; loop { work }',
      'cuts',
      'abrupt-shutdown',
    ),
    'a script that only logs': script(
      'trap("TERM") { puts "bye" }; loop { work }',
      'stays',
      'no-signal-handler',
    ),
  };
  it.for(Object.entries({ ...usual, ...(IS_WHOLE && further) }))('%s', ([, given], { expect }) =>
    stopping(given, expect),
  );
});
