import type { SearchHit } from "../api/generated";
import { excerpt, words } from "../lib/format";
import { parseRef, refHref, refPlace } from "../lib/ref";
import { Status } from "../ui/Badge";
import { EntityIcon } from "../ui/EntityIcon";
import { TagChips } from "../ui/TagChips";
import { Highlight } from "./Highlight";

const OTHER_FIELDS = 2;

export function HitRow({ hit }: { hit: SearchHit }) {
  const { name, description, ...elsewhere } = hit.highlights;
  const inConnection = parseRef(hit.ref).connection !== undefined;
  return (
    <li class="hit">
      <EntityIcon type={hit.type} />
      <div class="stack tight grow">
        <div class="row labels">
          <a class="hit-link" href={refHref(hit.ref)}>
            {name?.[0] ? <Highlight html={name[0]} /> : hit.name}
          </a>
          <small>
            {words(hit.type)}
            {inConnection && ` in ${refPlace(hit.ref)}`}
          </small>
          {hit.removed && <Status value="removed" />}
        </div>
        {(description?.[0] ?? hit.description) && (
          <p class="muted clamp">
            {description?.[0] ? <Highlight html={excerpt(description[0])} /> : excerpt(hit.description)}
          </p>
        )}
        <div class="row labels">
          <TagChips tags={hit.tags} />
          {Object.entries(elsewhere)
            .slice(0, OTHER_FIELDS)
            .map(([field, parts]) => (
              <small key={field} class="clamp">
                {words(field)}: <Highlight html={excerpt(parts.join(", "))} />
              </small>
            ))}
        </div>
      </div>
    </li>
  );
}
