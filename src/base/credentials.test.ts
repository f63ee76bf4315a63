import { describe, expect, it } from 'vitest';
import { lineWithoutCredentials, withoutCredentials } from './credentials.ts';
import { REDACTED } from './placeholder.ts';

const script = (text: string) => ['sh', '-c', text];

describe('withoutCredentials', () => {
  // Exactly what is between « and » goes.
  it.each([
    [['--password=«a b;c»', '--port=80']],
    [['--api-token', '«hush»', 'serve']],
    [['-Djavax.net.ssl.keyStorePassword=«hush»']],
    [['--encryption-key', '«hush»']],
    [['--sentry-dsn=«https://hush@example.com/1»']],
    [['--requirepass', '«hush»']],
    [['env', 'DB_PASSWORD_PROD=«hush;more»', 'serve']],
    [['--set=user=web,password=«hush»']],
    [['--config={"user":"web","password":«"hush"}»']],
    [['--database=postgres://«web:p@ss/word»@db/shop']],
    [['--database=«web:hush»@tcp(db:3306)/shop']],
    [['https://example.com/hook?token=«hush»&mode=fast']],
    [['curl', '-H', 'Authorization: Bearer «hush»', 'http://localhost:8080/']],
    [['curl', '-u', '«web:hush»', 'http://localhost/']],
    [['mysqladmin', 'ping', '-p«hush»']],
    [['redis-cli', '-a', '«hush»', 'ping']],
    [script('PGPASSWORD=«hush» psql')],
    [script('export TOKEN=«"a b"»; exec serve --secret «\'c d\'» --port 80')],
    [script('serve --token=«$(cat /run/token)» && wait')],
    [script('curl -H "X-Api-Key: «hush»" localhost')],
    [script('mysql -uroot -p«"hush"» -e "select 1"')],
  ])('takes the credential out of %j', (marked) => {
    const words = marked.map((word) => word.replaceAll(/[«»]/g, ''));
    const expected = marked.map((word) => word.replaceAll(/«.*?»/g, () => REDACTED));
    expect(withoutCredentials(words, '')).toEqual(expected);
  });

  it.each([
    [['--enable-auth', '--shutdown-delay=5s']],
    [['uvicorn', '-p', '8080', '--timeout-keep-alive', '5']],
    [['--upstream=http://web:8080/health']],
    [script('mkdir -p /tmp/a && sleep 5; exec serve --no-auth --port 80')],
    [script('trap "kill $pid" TERM; wait')],
  ])('leaves %j as it is', (words) => {
    expect(withoutCredentials(words, '')).toEqual(words);
  });

  it('gets through a word of a megabyte', () => {
    const words = script(`echo ${'a'.repeat(2 ** 20)} | base64 -d`);
    expect(withoutCredentials(words, '')).toEqual(words);
  });

  it('knows a client by its image', () => {
    expect(withoutCredentials(['-phush'], 'mysql:8')).toEqual([`-p${REDACTED}`]);
  });
});

it.each([
  'ENV API_TOKEN s3cr3t and more',
  'ARG NPM_TOKEN="s3cr3t"',
  'CMD ["server", "--password", "s3cr3t"]',
  'args: [--token, s3cr3t]',
  'env: [{ name: A_SECRET, value: "s3cr3t}" }]',
  '{"value":"s3cr3t","name":"DB_PASS"}',
  '- { value: s3cr3t, na',
  'mysql -ps3cr3t',
])('masks the line %s', (line) => {
  expect(lineWithoutCredentials(line)).not.toContain('s3cr3t');
});

it.each([
  '  - key: node-role.kubernetes.io/master',
  'topologyKey: kubernetes.io/hostname',
  'fastcgi_pass 127.0.0.1:9000;',
  '- { key: dedicated, value: batch, effect: NoSchedule }',
  'env: [{ name: PORT, value: "80" }]',
  'image: example.com/token-service:1',
  'image: example.com/auth:1.2',
  'name: auth',
])('leaves the line %s', (line) => {
  expect(lineWithoutCredentials(line)).toBe(line);
});
