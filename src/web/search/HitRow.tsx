import type { SearchHit } from "../api/generated";
import { excerpt, humanize } from "../lib/format";
import { parseRef, refHref, refLocation } from "../lib/ref";
import { StatusBadge } from "../ui/Badge";
import { EntityIcon } from "../ui/EntityIcon";
import { TagChips } from "../ui/TagChips";
import { Highlight } from "./Highlight";

/** How many matching fields are shown besides the name and the description. */
const OTHER_FIELDS = 2;

/** One search result. */
export function HitRow({ hit }: { hit: SearchHit }) {
  const { name, description, ...elsewhere } = hit.highlights;
  const inConnection = parseRef(hit.ref).connection !== undefined;
  return (
    <li class="hit">
      <EntityIcon type={hit.type} datasetClass={hit.class} />
      <div class="stack tight grow">
        <div class="row labels">
          <a class="hit-link" href={refHref(hit.ref)}>
            {name?.[0] ? <Highlight html={name[0]} /> : hit.name}
          </a>
          <small>
            {humanize(hit.type)}
            {inConnection && ` in ${refLocation(hit.ref)}`}
          </small>
          {hit.removed && <StatusBadge value="removed" />}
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
                {humanize(field)}: <Highlight html={excerpt(parts.join(", "))} />
              </small>
            ))}
        </div>
      </div>
    </li>
  );
}
