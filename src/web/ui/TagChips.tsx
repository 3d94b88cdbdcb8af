import { refHref, tagRef } from "../lib/ref";

export function TagChips({ tags }: { tags?: string[] }) {
  return (
    <>
      {tags?.map((tag) => (
        <a key={tag} class="chip" href={refHref(tagRef(tag))}>
          {tag}
        </a>
      ))}
    </>
  );
}
