// Admin > Catalog > Oversized values: finds and clears the stored values that are over the limits.

import { CircleCheck, Search } from "lucide-preact";
import { useState } from "preact/hooks";
import type { OversizedValue } from "../api/generated";
import { useRpc, write } from "../api/load";
import { bytes, count, humanize, plural } from "../lib/format";
import { AsyncContent } from "../ui/AsyncContent";
import { Button } from "../ui/Button";
import { confirmThen } from "../ui/Dialog";
import { EmptyState } from "../ui/EmptyState";
import { Table } from "../ui/Table";
import { toast } from "../ui/Toasts";
import { Toolbar } from "./Toolbar";

function Found({ values }: { values: OversizedValue[] }) {
  const clear = () =>
    confirmThen(
      `Clear ${plural(values.length, "oversized value")}?`,
      "They are removed for good, from the history too. An insight keeps its text, and a table keeps its other properties. A persona in the list loses all its connections.",
      "Clear",
      async () => toast(`Cleared ${plural((await write("clear_oversized", {})).cleared, "value")}`),
    );
  if (values.length === 0) return <EmptyState icon={CircleCheck} title="No oversized values" />;
  return (
    <>
      <Table label="Oversized values" headings={["What", "Where", "#Size", "#Levels of nesting"]}>
        {values.map((value, index) => (
          <tr key={index}>
            <th scope="row">{humanize(value.kind)}</th>
            <td>{value.object}</td>
            <td class="right nowrap">{bytes(value.bytes)}</td>
            <td class="right">{count(value.depth)}</td>
          </tr>
        ))}
      </Table>
      <div>
        <Button onClick={clear}>Clear them all</Button>
      </div>
    </>
  );
}

/** The search reads the whole catalog, so it starts only on request. */
export function Oversized() {
  const [isAsked, setAsked] = useState(false);
  const loaded = useRpc("oversized", isAsked ? {} : null);
  return (
    <div class="stack compact">
      <Toolbar description="Version 0.1.0 accepted some values that are large enough to break backups, the export and the Review page.">
        {!isAsked && (
          <Button variant="primary" icon={Search} onClick={() => setAsked(true)}>
            Look for them
          </Button>
        )}
      </Toolbar>
      {isAsked && <AsyncContent loaded={loaded}>{(values) => <Found values={values} />}</AsyncContent>}
    </div>
  );
}
