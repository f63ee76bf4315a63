import type { Files } from '../../files.ts';
import type { PackageContents, StockFiles } from '../../known-server.ts';
import { argumentsOf, type Launch, programOf } from '../../launch.ts';
import { withStock } from '../../stock-files.ts';

const SUPERVISOR_FILES: Readonly<Record<'apt' | 'apk', StockFiles>> = {
  apt: { '/etc/supervisor/supervisord.conf': '[include]\nfiles = /etc/supervisor/conf.d/*.conf\n' },
  apk: { '/etc/supervisord.conf': '[include]\nfiles = /etc/supervisor.d/*.ini\n' },
};

/** Adds the programs and stock settings that `apt-get install` or `apk add` brings. */
export function filesAfterPackageManager(launch: Launch): Files {
  const operands = argumentsOf(launch).filter((arg) => !arg.startsWith('-'));
  const verb = operands.findIndex((operand) => /^(install|add)$/.test(operand));
  const packages = verb === -1 ? [] : operands.slice(verb + 1);
  return packages
    .map((name) => name.replace(/[=~<>@].*/, ''))
    .reduce((before, name) => {
      const { files = {}, links = {} } = contentsOf(name, launch) ?? {};
      return Object.entries(links).reduce(
        (all, [path, target]) => (all.lookUp(path) ? all : all.link(path, target)),
        withStock(before.put(`/usr/bin/${name}`, 'opaque'), files, launch.at),
      );
    }, launch.files);
}

function contentsOf(name: string, launch: Launch): PackageContents | undefined {
  const manager = programOf(launch) === 'apk' ? 'apk' : 'apt';
  if (name === 'supervisor') return { files: SUPERVISOR_FILES[manager] };
  return launch.servers.map((server) => server.systemPackage?.(name, manager)).find(Boolean);
}
