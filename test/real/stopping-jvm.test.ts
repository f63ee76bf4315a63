import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, it } from 'vitest';
import { write } from '../support/project.ts';
import { drillIn, recipeOf } from '../support/recipe-drill.ts';
import { IS_WHOLE } from '../support/sample.ts';
import { expectStopping, pathWith } from '../support/stopping.ts';

/** These flags only make the JVM start with less work. */
const QUICK = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC'];

const [springRecipe, plainRecipe] = ['Spring Boot', 'Plain Java'].map(recipeOf);

const server = (hook: string) => `
import com.sun.net.httpserver.*;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;

public class Main {
  public static void main(String[] args) throws Exception {
    var address = new InetSocketAddress("127.0.0.1", Integer.parseInt(System.getenv("PORT")));
    var server = HttpServer.create(address, 0);
    var context = server.createContext("/", exchange -> {
      exchange.getRequestBody().readAllBytes();
      if (exchange.getRequestURI().getPath().equals("/work")) {
        new java.io.File("started").createNewFile();
        try { Thread.sleep(3000); } catch (InterruptedException interrupted) { return; }
        new java.io.File("finished").createNewFile();
      }
      exchange.sendResponseHeaders(200, -1);
      exchange.close();
    });
    server.setExecutor(Executors.newCachedThreadPool());
    ${hook}
    server.start();
  }
}`;
const hookOf = (body: string) => `Runtime.getRuntime().addShutdownHook(new Thread(() -> ${body}));`;
const WAITS = hookOf('server.stop(20)');

const CASES = [
  ['no hook', '', '', 'cuts', 'no-signal-handler'],
  ['a hook that stops at once', hookOf('server.stop(0)'), '', 'cuts', 'abrupt-shutdown'],
  ['a hook that waits', WAITS, '', 'finishes'],
  ['a hook that only logs', hookOf('System.out.println()'), '', 'cuts', 'abrupt-shutdown'],
  ['SIGQUIT', WAITS, 'STOPSIGNAL SIGQUIT', 'stays', 'wrong-stop-signal'],
  ['-Xrs', WAITS, 'ENV JAVA_TOOL_OPTIONS=-Xrs', 'stays', 'wrong-stop-signal'],
];

it.concurrent.for(IS_WHOLE ? CASES : CASES.slice(0, 3))(
  'Java with %s',
  ([, hook, line, outcome, rule], { expect }) => {
    const command = JSON.stringify(['java', ...QUICK, 'Main.java']);
    const files = `# Dockerfile\nFROM eclipse-temurin:17\nCOPY . .\n${line}\nENTRYPOINT ${command}\n# Main.java\n${server(hook)}`;
    return expectStopping({ files, outcome, rule }, expect);
  },
);

/** Does what Spring Boot does around the filter: it closes the context, and then stops Tomcat. */
const SPRING_MAIN = `
import jakarta.servlet.http.*;
import org.apache.catalina.startup.Tomcat;
import org.apache.tomcat.util.descriptor.web.*;
import org.springframework.context.support.GenericApplicationContext;

public class Main {
  public static void main(String[] args) throws Exception {
    var drain = new Drain();
    var spring = new GenericApplicationContext();
    spring.getBeanFactory().registerSingleton("drain", drain);
    spring.refresh();
    var tomcat = new Tomcat();
    tomcat.setPort(Integer.parseInt(System.getenv("PORT")));
    tomcat.getConnector();
    var context = tomcat.addContext("", null);
    Tomcat.addServlet(context, "all", new HttpServlet() {
      protected void service(HttpServletRequest request, HttpServletResponse response) {}
    }).addMapping("/*");
    var filter = new FilterDef();
    filter.setFilterName("drain");
    filter.setFilter(drain);
    context.addFilterDef(filter);
    var mapping = new FilterMap();
    mapping.setFilterName("drain");
    mapping.addURLPattern("/*");
    context.addFilterMap(mapping);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> {
      spring.close();
      try { tomcat.stop(); } catch (Exception error) { throw new RuntimeException(error); }
    }));
    tomcat.start();
    tomcat.getServer().await();
  }
}`;
const JARS = ['tomcat10-embed-core', 'jakarta-annotation-api', 'commons-logging']
  .concat(['core', 'beans', 'context', 'expression'].map((name) => `spring3-${name}`))
  .map((name) => `/usr/share/java/${name}.jar`);
const folder = mkdtempSync(join(tmpdir(), 'seatrial-'));
afterAll(() => rmSync(folder, { recursive: true, maxRetries: 5 }));

const RECIPES = [
  ['spring', { 'Drain.java': springRecipe, 'Main.java': SPRING_MAIN }],
  ['plain', { 'Main.java': server(plainRecipe) }],
] as const;

it.concurrent.for(IS_WHOLE ? RECIPES : RECIPES.slice(0, 1))(
  'the %s recipe survives a deploy',
  { timeout: 180_000 },
  async ([name, sources], { expect }) => {
    const cwd = join(folder, name);
    write(cwd, sources);
    const env = { PATH: pathWith() };
    const classPath = ['-cp', ['.', ...JARS].join(':')];
    await promisify(execFile)('javac', [...classPath, ...Object.keys(sources)], { cwd, env });
    const argv = ['java', ...QUICK, ...classPath, 'Main'];
    expect(await drillIn(cwd, argv, env)).toMatchObject({ code: 0 });
  },
);
