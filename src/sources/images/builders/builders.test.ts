import { describe, expect, it } from 'vitest';
import { matchesOf, running } from '../../../../test/support/matches.ts';
import { project } from '../../../../test/support/project.ts';
import { argumentsOf } from '../../../container/launch.ts';
import { UNKNOWN, type Word } from '../../../container/text.ts';
import { originsOf } from '../../../servers/origins.ts';
import { configOf, settingsFor } from '../../../workspace/options.ts';
import { LoadContext } from '../../context.ts';
import { buildsDeclaredAmong } from '../declared.ts';
import { evaluateBuild } from '../evaluate.ts';
import { scopesOf } from '../scope.ts';
import { Checkout } from './checkout.ts';

type Files = Record<string, string>;

const line = (words: readonly Word[] | undefined) =>
  words?.map(({ value }) => value.replaceAll(UNKNOWN, '?')).join(' ');
const skaffold = (artifact: string) => ({ 'skaffold.yaml': `build: {artifacts: [{${artifact}}]}` });
const plugin = (name: string, configuration = '') =>
  `<build><plugins><plugin><artifactId>${name}-maven-plugin</artifactId><configuration>${configuration}</configuration></plugin></plugins></build>`;
const pom = (name: string, body: string) =>
  `<project><artifactId>${name}</artifactId>${body}</project>`;
const CLASS_PATH = '-cp /app/resources:/app/classes:/app/libs/*';
const GO = {
  'go.mod': 'module example.com/Shop\n',
  'cmd/api/main.go': 'package main\nfunc main() {}\n',
};

/** Returns the first image that some files declare. */
async function declaredIn(files: Files) {
  const root = project({ '.git/HEAD': '', ...files });
  const { load } = configOf({ cwd: root }, await settingsFor({ cwd: root }));
  const context = new LoadContext(load);
  const [scope] = scopesOf([root], load);
  const [build] = buildsDeclaredAmong(new Checkout(scope, context), context);
  return {
    name: build.image?.replaceAll(UNKNOWN, '?'),
    ...evaluateBuild(build, root, context).image,
  };
}

describe('Jib', () => {
  it.each(
    Object.entries<Files>({
      Maven: {
        'pom.xml': pom(
          'shop',
          `<packaging>pom</packaging><properties><owner>a</owner></properties>${plugin(
            'jib',
            `<from><image>debian</image><platforms><platform><architecture>arm64</architecture></platform></platforms></from>
            <to><image>\${owner}/\${project.artifactId}:\${project.version}</image></to>
            <container><jvmFlags><jvmFlag>-Xmx1g</jvmFlag><!-- <jvmFlag>-Xmx2g</jvmFlag> --></jvmFlags>
            <ports><port>8080/tcp</port></ports><environment><A>b</A></environment><user>1000</user></container>`,
          )}`,
        ),
        'cart/pom.xml': pom(
          'cart',
          '<parent><artifactId>shop</artifactId></parent><properties><jib.container.mainClass>a.Main</jib.container.mainClass></properties>',
        ),
      },
      Groovy: {
        'settings.gradle': "rootProject.name = 'cart'",
        'build.gradle': `def owner = 'a'
          jib {
            from { image 'debian'; platforms { platform { architecture = 'arm64' } } }
            to.image = "$owner/\${project.name}:$version" // Not 'b'.
            container {
              jvmFlags = [
                '-Xmx1g',
              ]
              ports = ['8080']; environment = [A: 'b']
            }
          }
          jib.container.mainClass = 'a.Main'
          jib.container.user = '1000'`,
      },
      Kotlin: {
        'settings.gradle.kts': 'include("cart")',
        'build.gradle.kts': `subprojects { configure<com.google.cloud.tools.jib.gradle.JibExtension> {
            from { image = "debian"
              platforms { platform { architecture = "arm64" } } }
            to { image = "a/\${project.name}" } } }`,
        'cart/build.gradle.kts': `jib { container {
            jvmFlags = listOf("-Xmx1g"); ports = listOf("8080"); environment = mapOf("A" to "b")
            mainClass = "a.Main"; user = "1000" } }`,
      },
    }),
  )('is read from %s', async (_name, files) => {
    const image = await declaredIn(files);
    expect([
      image.name,
      line(image.entrypoint),
      image.user?.value,
      image.exposedPorts,
      image.environment.get('A')?.value,
      image.architecture?.value,
      image.system.shell?.value,
    ]).toEqual([
      'a/cart',
      `java -Xmx1g ${CLASS_PATH} a.Main`,
      '1000',
      ['8080'],
      'b',
      'arm64',
      'dash',
    ]);
  });

  it.each([
    ['container.jvmFlags = flagsFor("prod")', `java ? ${CLASS_PATH} ?`],
    ["container.jvmFlags = ['-a'] + more", `java ? ${CLASS_PATH} ?`],
    ["if (big) { container.jvmFlags = ['-a'] }", `java ? ${CLASS_PATH} ?`],
    ["container.entrypoint = ['sh', '/run.sh']", 'sh /run.sh'],
    ["container.entrypoint = 'INHERIT'", undefined],
  ])('after %s starts %s', async (setting, command) => {
    const image = await declaredIn({ 'build.gradle': `jib {\nto.image = 'a'\n${setting}\n}` });
    expect(line(image.entrypoint)).toBe(command);
  });

  it('pins no architecture if it builds for two', async () => {
    const platforms = "platform { architecture = 'amd64' }\nplatform { architecture = 'arm64' }";
    const script = `jib { to.image = 'a'; from { platforms { ${platforms} } } }`;
    expect((await declaredIn({ 'build.gradle': script })).architecture).toBeUndefined();
  });

  it('leads back to the resources, and has the extra files', async () => {
    const image = await declaredIn({
      ...skaffold('image: a, jib: {project: cart}'),
      'cart/pom.xml': pom('cart', ''),
      'cart/src/main/jib/run.sh': 'exec java',
    });
    expect(image.files.read('/run.sh')?.content).toBe('exec java');
    expect(originsOf(image.files, '/app/resources/a', image).map(({ path }) => path)).toContain(
      '/cart/src/main/resources/a',
    );
  });
});

describe('ko', () => {
  it.each([
    ['ko apply -f k8s', 'none'],
    ['KO_DEFAULTBASEIMAGE=$BASE ko apply -f k8s', undefined],
  ])('after %s has the shell %s', async (script, shell) => {
    const artifact = skaffold('image: "ko://example.com/Shop/cmd/api", ko: {}');
    const image = await declaredIn({ ...GO, ...artifact, 'a.sh': script });
    expect(image.system.shell?.value).toBe(shell);
  });

  it('has the layout that ko gives an image', async () => {
    const image = await declaredIn({
      ...GO,
      ...skaffold('image: a, ko: {main: ./cmd/api}'),
      '.ko.yaml':
        'defaultBaseImage: debian\nbaseImageOverrides: {example.com/shop/cmd/api: alpine}\nbuilds: [{main: ./cmd/api, flags: [-tags, prod]}]',
    });
    const [command] = image.files.traces('/ko-app/api').flatMap(({ files }) => files.commands);
    expect([line(image.entrypoint), image.command, image.system.shell?.value]).toEqual([
      '/ko-app/api',
      [],
      'ash',
    ]);
    expect(argumentsOf(command).join(' ')).toBe('build -tags prod -o /ko-app/api ./cmd/api');
    expect(command.files.has(`${command.folder}/cmd/api/main.go`)).toBe(true);
  });
});

describe('buildpacks', () => {
  const SERVER = { 'web/server.js': "require('node:http').createServer().listen(8080);\n" };
  const rulesOf = async (procfile: string, container = {}) => {
    const { result } = await matchesOf({
      ...SERVER,
      'web/Procfile': procfile,
      ...skaffold('image: shop/web, context: web, buildpacks: {}'),
      ...running('shop/web', 'web', { container }),
    });
    return result.findings.map(({ rule }) => rule).filter((rule) => rule.includes('signal'));
  };

  it.each([
    ['web: node server.js --port $PORT', {}, 'no-signal-handler'],
    ['web: node server.js | cat', {}, 'signal-not-delivered'],
    ['web: a | b\njobs: node server.js', { command: ['jobs'] }, 'no-signal-handler'],
    ['jobs: node server.js', { command: ['/cnb/process/jobs'] }, 'no-signal-handler'],
    ['web: a | b', { command: ['launcher'], args: ['node server.js'] }, 'no-signal-handler'],
    ['web: a | b', { command: ['launcher', 'node', 'server.js'] }, 'no-signal-handler'],
  ])('run %j, given %j', async (procfile, container, rule) => {
    expect((await rulesOf(procfile, container))[0]).toBe(rule);
  });

  it('build the target of a Go module that project.toml names', async () => {
    const image = await declaredIn({
      ...GO,
      Makefile: 'all:\n\tpack build --builder paketobuildpacks/builder-jammy-tiny a/api',
      'project.toml': '[[io.buildpacks.build.env]]\nname = "BP_GO_TARGETS"\nvalue = "./cmd/api"',
    });
    expect([image.name, line(image.entrypoint), image.system.shell?.value]).toEqual([
      'a/api',
      '/layers/bin/api',
      'none',
    ]);
  });

  it('start no JVM for a native image', async () => {
    const build = (env: string) =>
      declaredIn({
        'pom.xml': pom(
          'a',
          plugin('spring-boot', `<image><name>a</name><env>${env}</env></image>`),
        ),
      });
    expect(line((await build('')).entrypoint)).toMatch(/^java .*JarLauncher$/);
    expect((await build('<BP_NATIVE_IMAGE>true</BP_NATIVE_IMAGE>')).entrypoint).toBeUndefined();
  });
});

const BOOT = { 'cart/pom.xml': pom('basket', plugin('spring-boot')) };
const JIB = { 'cart/pom.xml': pom('cart', plugin('jib', '<to><image>a/store</image></to>')) };
const GRADLE = { 'cart/build.gradle.kts': 'plugins { id("org.springframework.boot") }' };

it.each<[string, Files, string | undefined]>([
  ['ko://example.com/Shop/cmd/api', GO, 'cmd/api/main.go: its reference'],
  [
    'ko://./cmd/api',
    { ...GO, ...skaffold('image: "ko://./cmd/api", ko: {}') },
    'cmd/api/main.go: skaffold.yaml',
  ],
  ['ko://./cmd/api', GO, 'cmd/api/main.go: its reference'],
  ['ko://example.com/other/cmd/api', GO, undefined],
  ['a/api-a4d119654c37c7067a990d8d0641dd13:1', GO, 'cmd/api/main.go: its reference'],
  ['a/api', GO, undefined],
  ['a/api', { ...GO, '.ko.yaml': '' }, 'cmd/api/main.go: its name'],
  ['a/api', { ...GO, 'a.sh': 'ko build -B ./cmd/api' }, 'cmd/api/main.go: a.sh'],
  [
    'a/store',
    { ...GO, 'a.sh': 'KO_DOCKER_REPO=a/store ko build --bare ./cmd/api' },
    'cmd/api/main.go: a.sh',
  ],
  ['a/store:1', JIB, 'cart/pom.xml: cart/pom.xml'],
  ['a/cart', { ...JIB, 'cart/Dockerfile': 'FROM alpine' }, 'cart/Dockerfile: its name'],
  [
    'a/b',
    { ...JIB, 'a.sh': './mvnw -pl cart compile jib:build -Dimage=a/b' },
    'cart/pom.xml: a.sh',
  ],
  ['a/basket', BOOT, 'cart/pom.xml: its name, a guess'],
  ['a/basket', { ...BOOT, 'a.sh': 'mvn spring-boot:build-image' }, 'cart/pom.xml: a.sh'],
  [
    'a/b',
    { ...GRADLE, 'a.sh': './gradlew :cart:bootBuildImage --imageName=a/b' },
    'cart/build.gradle.kts: a.sh',
  ],
  [
    'a/b',
    {
      'build.gradle.kts': 'tasks.named<BootBuildImage>("bootBuildImage") { imageName.set("a/b") }',
    },
    'build.gradle.kts: build.gradle.kts',
  ],
  ['a/cart', { 'cart/Procfile': 'web: a' }, 'cart/Procfile: its name, a guess'],
  [
    'a/cart',
    { 'cart/Procfile': 'web: a', 'cart/project.toml': '[io.buildpacks]' },
    'cart/Procfile: its name',
  ],
  ['a/cart', { 'cart/project.toml': '[tool]' }, undefined],
  ['redis', { 'redis/Procfile': 'web: a' }, undefined],
  [
    'a/cart',
    { 'cart/pom.xml': '<project><artifactId>', 'cart/build.gradle': '}}{["', '.ko.yaml': '[' },
    undefined,
  ],
])('matches %s (case %#)', async (image, files, expected) => {
  const { matches, problems } = await matchesOf({ ...files, ...running(image) });
  expect([matches, problems]).toEqual([expected ? [expected] : [], []]);
});

const GO_SERVER = {
  ...GO,
  'cmd/api/main.go':
    'package main\nimport "net/http"\nfunc main() { http.ListenAndServe(":8080", nil) }\n',
};
const springService = (build: string) => ({
  'cart/pom.xml': pom(
    'cart',
    `<parent><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-parent</artifactId><version>3.2.0</version></parent>
    <dependencies><dependency><groupId>org.springframework.boot</groupId><artifactId>spring-boot-starter-web</artifactId></dependency></dependencies>${build}`,
  ),
  'cart/src/main/java/a/App.java':
    'package a;\n@SpringBootApplication class App { public static void main(String[] a) { SpringApplication.run(App.class, a); } }',
});

it.each<[string, Files]>([
  ['ko://example.com/Shop/cmd/api', GO_SERVER],
  ['a/pack', { ...GO_SERVER, 'a.sh': 'pack build a/pack -e BP_GO_TARGETS=./cmd/api' }],
  ['a/jib', springService(plugin('jib', '<to><image>a/jib</image></to>'))],
  ['a/boot', springService(plugin('spring-boot', '<image><name>a/boot</name></image>'))],
])('reads the source of %s', async (image, files) => {
  const { result } = await matchesOf({ ...files, ...running(image) });
  expect(result.coverage?.containers).toEqual({ read: 1, total: 1 });
  expect(result.findings.map(({ rule }) => rule).join()).toMatch(
    /no-signal-handler|abrupt-shutdown/,
  );
});
