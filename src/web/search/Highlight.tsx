import { decodeEntities } from "../lib/format";

/**
 * Renders a search highlight, which is escaped HTML with <em> around each match. It is split into text and <mark>
 * elements, and never inserted as HTML.
 */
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
