import { parseRef, refHref, spacesAbove } from "../lib/ref";
import { href } from "../lib/router";

/** The connection and the spaces above a reference. */
export function Crumbs({ of }: { of: string }) {
  const { connection } = parseRef(of);
  return (
    <>
      <a href={href("/", { connection })}>{connection}</a>
      {spacesAbove(of).map((space) => (
        <a key={space} href={refHref(space)}>
          {parseRef(space).name}
        </a>
      ))}
    </>
  );
}
