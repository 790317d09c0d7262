import type { JSX } from "preact";

const ADDRESS = /(https?:\/\/[^\s，。；]*[^\s.,;:)，。；）]|[\w.+-]+@[\w-]+(?:\.[\w-]+)+)/;

/** What the server tells a tenant. The operator's web and email addresses in it become links, and
 * all else stays text. */
export function StatusText({ text }: { text: string }): JSX.Element {
  return (
    <>
      {text.split(ADDRESS).map((part, index) =>
        index % 2 ? (
          <a key={index} href={/^https?:/.test(part) ? part : `mailto:${part}`} rel="noreferrer">
            {part}
          </a>
        ) : (
          part
        ),
      )}
    </>
  );
}
