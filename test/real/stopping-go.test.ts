import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, it } from 'vitest';
import { GO_CASES, GO_DOCKERFILE, goFile, ON_TERM, withServer, WORK } from '../support/go-cases.ts';
import { write } from '../support/project.ts';
import { IS_WHOLE } from '../support/sample.ts';
import { expectStopping, GO_VARIABLES, WITH_GO_GRPC } from '../support/stopping.ts';

const folder = mkdtempSync(join(tmpdir(), 'seatrial-'));
const binary = join(folder, 'all');
const filesWith = (source: string, dockerfile = GO_DOCKERFILE) =>
  `# Dockerfile\n${dockerfile}# go.mod\nmodule app\ngo 1.22\n# main.go\n${source}`;

const SOURCES = GO_CASES.map(([, body]) => goFile(withServer(body)));

// Linking is slow, so every program becomes a package of one binary, which its argument chooses.
beforeAll(async () => {
  const packages = SOURCES.map((source, index) => [
    `p${index}/main.go`,
    source.replace('package main', `package p${index}`).replace('func main', 'func Main'),
  ]);
  const choices = SOURCES.map((_, index) => `case "${index}": p${index}.Main()`).join('\n');
  const imports = SOURCES.map((_, index) => `cases/p${index}`);
  write(folder, {
    ...Object.fromEntries(packages),
    'go.mod': 'module cases\ngo 1.22\n',
    'main.go': goFile(`func main() { switch os.Args[1] {\n${choices}\n} }`, ...imports),
  });
  const env = { ...GO_VARIABLES, HOME: folder };
  await promisify(execFile)('go', ['build', '-o', binary], { cwd: folder, env });
});
afterAll(() => rmSync(folder, { recursive: true }));

it.concurrent.for(GO_CASES.map(([name, , outcome, rule], index) => [name, outcome, rule, index]))(
  'Go with %s',
  ([, outcome, rule, index], { expect }) =>
    expectStopping(
      { files: filesWith(SOURCES[index]), argv: [binary, String(index)], outcome, rule },
      expect,
    ),
);

it.runIf(IS_WHOLE)('a sound server under go run', ({ expect }) => {
  const dockerfile = 'FROM golang\nCOPY . .\nEXPOSE 80\nCMD ["go", "run", "."]\n';
  const files = filesWith(SOURCES[GO_CASES.length - 1], dockerfile);
  return expectStopping(
    { files, variables: GO_VARIABLES, outcome: 'cuts', rule: 'abrupt-shutdown' },
    expect,
  );
});

it.runIf(IS_WHOLE).for([
  ['GracefulStop', 'finishes'],
  ['Stop', 'cuts', 'abrupt-shutdown'],
])('gRPC with %s', ([stop, outcome, rule], { expect }) => {
  const code = `${WORK}
  func main() {
    ${ON_TERM}
    listener, _ := net.Listen("tcp", "127.0.0.1:" + os.Getenv("PORT"))
    handle := func(any, grpc.ServerStream) error { work(nil, nil); return nil }
    server := grpc.NewServer(grpc.UnknownServiceHandler(handle))
    client, _ := grpc.Dial(listener.Addr().String(), grpc.WithInsecure())
    go client.Invoke(context.Background(), "/shop/Work", &empty.Empty{}, &empty.Empty{})
    go func() { <-ctx.Done(); server.${stop}() }()
    server.Serve(listener)
  }`;
  const source = goFile(code, 'google.golang.org/grpc', 'github.com/golang/protobuf/ptypes/empty');
  return expectStopping(
    {
      files: filesWith(source),
      variables: WITH_GO_GRPC,
      build: 'go build -o app main.go',
      argv: ['./app'],
      isWorker: true,
      outcome,
      rule,
    },
    expect,
  );
});
