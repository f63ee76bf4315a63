/** Drops the domain of a node's name that has no room, since all nodes of a cluster share it. */
export function withoutDomain(name: string, room: number): string {
  return name.length <= room ? name : (/^([^.]+)\.[a-z][^.]*\.[a-z]/.exec(name)?.[1] ?? name);
}

/** Leaves out whole words from the middle of a name, since its end tells pods apart. */
export function shortName(name: string, room: number): string {
  if (name.length <= room) return name;
  const half = Math.floor((room - 1) / 2);
  const end = name.slice(-half - 1);
  const tail = /[-.](.+)/s.exec(end)?.[1] ?? end.slice(1);
  const start = name.slice(0, room - tail.length);
  return `${/(.+)[-.]/s.exec(start)?.[1] ?? start.slice(0, -1)}…${tail}`;
}
