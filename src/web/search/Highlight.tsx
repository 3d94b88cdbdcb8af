import { decodeEntities } from "../lib/format";

/** A highlight is escaped HTML with <em> around each match. It is taken apart, never inserted. */
export function Highlight({ html }: { html: string }) {
  return (
    <>
      {html
        .split(/<\/?em>/)
        .map((part, index) =>
          index % 2 === 1 ? <mark key={index}>{decodeEntities(part)}</mark> : decodeEntities(part),
        )}
    </>
  );
}
