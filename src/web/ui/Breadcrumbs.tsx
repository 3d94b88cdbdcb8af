import { parseRef, refHref, parentSpaces } from "../lib/ref";
import { href } from "../lib/router";

/** Links to the connection and the spaces that contain an entity. */
export function Breadcrumbs({ of }: { of: string }) {
  const { connection } = parseRef(of);
  return (
    <>
      <a href={href("/", { connection })}>{connection}</a>
      {parentSpaces(of).map((space) => (
        <a key={space} href={refHref(space)}>
          {parseRef(space).name}
        </a>
      ))}
    </>
  );
}
