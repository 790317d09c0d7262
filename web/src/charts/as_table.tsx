import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { say } from "../words/say";

/** The text alternative of a picture. It is built only while it is open. */
export function AsTable({ children }: { children: () => ComponentChildren }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{say("Show as a table")}</summary>
      {isOpen && children()}
    </details>
  );
}
