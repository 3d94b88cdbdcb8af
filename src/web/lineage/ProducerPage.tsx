import type { Call, FileOrScript } from "../api/generated";
import { humanize } from "../lib/format";
import { refLabel } from "../lib/ref";
import { Badge, StatusBadge } from "../ui/Badge";
import { Code } from "../ui/Code";
import { CopyButton } from "../ui/CopyButton";
import { Notice } from "../ui/Notice";
import { PageHeader } from "../ui/PageHeader";
import { LazyLineage } from "./LazyLineage";

/** The page of a file, a script or a call. It shows the lineage, and a call's SQL and how it ended. */
export function ProducerPage({ producer, editable }: { producer: Call | FileOrScript; editable: boolean }) {
  return (
    <>
      <PageHeader
        title={refLabel(producer.ref)}
        badges={
          <>
            <Badge>{humanize(producer.entity)}</Badge>
            {producer.entity === "call" && <StatusBadge value={producer.status} />}
          </>
        }
        actions={<CopyButton text={producer.ref} label="Copy reference" />}
      />
      {producer.entity === "call" && producer.status === "unknown" && (
        <Notice tone="warn" title="It is not known whether this statement took effect">
          The system that it was sent to did not say how it ended. Check there before you run it again.
        </Notice>
      )}
      {producer.entity === "call" && producer.sql && <Code text={producer.sql} label="Copy SQL" />}
      <LazyLineage root={producer.ref} lineages={[producer.lineage]} columns={[]} editable={editable} />
    </>
  );
}
