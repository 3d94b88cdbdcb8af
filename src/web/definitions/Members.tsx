import { useRef, useState } from "preact/hooks";
import { rpc } from "../api/client";
import type { Member } from "../api/generated";
import { useLoad } from "../api/load";
import { AsyncContent } from "../ui/AsyncContent";
import { StatusBadge } from "../ui/Badge";
import { ShowMore } from "../ui/ExpandableList";
import { RefLink } from "../ui/RefLink";
import { Section } from "../ui/Section";

const STEP = 25;

/**
 * Lists the entities that use a definition, or those that name a dataset, leaving out the ones in "except". An empty
 * list shows emptyText, or no section at all without it.
 */
export function Members({
  of,
  title,
  emptyText,
  except = [],
}: {
  of: string;
  title: string;
  emptyText?: string;
  except?: { ref: string }[];
}) {
  const [limit, setLimit] = useState(STEP);
  // "Show more" leaves the rows so far here, and the next load reads on from them. Any other load starts at the top.
  const kept = useRef<Member[]>([]);
  const load = async () => {
    const first = kept.current.splice(0);
    const max_results = limit + 1 - first.length;
    return [...first, ...(await rpc("members_after", { ref: of, after: first.at(-1)?.ref, max_results }))];
  };
  const loaded = useLoad(JSON.stringify(["members", of, limit]), load, { keepPrevious: true });
  const showMore = () => {
    kept.current = [...(loaded.data ?? [])];
    setLimit(limit + STEP);
  };
  const members = new Map(loaded.data?.slice(0, limit).map((member) => [member.ref, member]));
  const hasMore = (loaded.data?.length ?? 0) > limit;
  for (const { ref } of except) members.delete(ref);
  if (!emptyText && !loaded.problem && !hasMore && members.size === 0) return null;
  return (
    <Section title={title}>
      <AsyncContent loaded={loaded}>
        {() =>
          members.size === 0 ? (
            <p class="muted">{emptyText}</p>
          ) : (
            <ul class="lines">
              {[...members.values()].map(({ ref, removed }) => (
                <li key={ref}>
                  <RefLink to={ref} />
                  {removed && <StatusBadge value="removed" />}
                </li>
              ))}
            </ul>
          )
        }
      </AsyncContent>
      {hasMore && <ShowMore onClick={showMore} />}
    </Section>
  );
}
