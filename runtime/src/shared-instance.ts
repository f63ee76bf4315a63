/** A preloaded copy of this package and the application's own must share what a thread has only one of. */
export function sharedInstance<Value>(name: string, create: () => Value): Value {
  const key = Symbol.for(`seatrial-runtime.${name}`);
  if (!Reflect.has(globalThis, key)) Reflect.set(globalThis, key, create());
  return Reflect.get(globalThis, key);
}
