import { useState } from "preact/hooks";
import { useRpc } from "../api/load";
import { Await } from "../ui/Await";
import { Status } from "../ui/Badge";
import { ShowMore } from "../ui/Growing";
import { RefLink } from "../ui/RefLink";
import { Section } from "../ui/Section";

const STEP = 25;

/** What carries a definition, or names a dataset. Without the text for none, an empty list shows nothing. */
export function Members({
  of,
  title,
  none,
  except = [],
}: {
  of: string;
  title: string;
  none?: string;
  except?: { ref: string }[];
}) {
  const [most, setMost] = useState(STEP);
  const loaded = useRpc("members", { ref: of, max_results: most + 1 }, { keep: true });
  const members = new Map(loaded.data?.slice(0, most).map((member) => [member.ref, member]));
  const hasMore = (loaded.data?.length ?? 0) > most;
  for (const { ref } of except) members.delete(ref);
  if (!none && !loaded.problem && !hasMore && members.size === 0) return null;
  return (
    <Section title={title}>
      <Await loaded={loaded}>
        {() =>
          members.size === 0 ? (
            <p class="muted">{none}</p>
          ) : (
            <ul class="lines">
              {[...members.values()].map(({ ref, removed }) => (
                <li key={ref}>
                  <RefLink to={ref} />
                  {removed && <Status value="removed" />}
                </li>
              ))}
            </ul>
          )
        }
      </Await>
      {hasMore && <ShowMore onClick={() => setMost(most + STEP)} />}
    </Section>
  );
}
