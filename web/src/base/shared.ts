import { useLayoutEffect, useState } from "preact/hooks";

/** A value that the whole page shares. */
export class Shared<Value> {
  readonly listeners = new Set<(value: Value) => void>();

  constructor(public value: Value) {}

  set(value: Value): void {
    this.value = value;
    for (const listener of this.listeners) listener(value);
  }
}

/** Gives the value, and draws the component again when it changes. */
export function useShared<Value>(shared: Shared<Value>): Value {
  const [, notice] = useState(shared.value);
  useLayoutEffect(() => {
    shared.listeners.add(notice);
    notice(shared.value);
    return () => shared.listeners.delete(notice);
  }, [shared]);
  return shared.value;
}
