import type { Call, FileOrScript } from "../api/generated";
import { humanize } from "../lib/format";
import { refLabel } from "../lib/ref";
import { Badge } from "../ui/Badge";
import { Code } from "../ui/Code";
import { CopyButton } from "../ui/CopyButton";
import { PageHeader } from "../ui/PageHeader";
import { LazyLineage } from "./LazyLineage";

/** The page of a file, a script or a call. It shows the lineage, and a call's SQL. */
export function ProducerPage({ producer }: { producer: Call | FileOrScript }) {
  return (
    <>
      <PageHeader
        title={refLabel(producer.ref)}
        badges={<Badge>{humanize(producer.entity)}</Badge>}
        actions={<CopyButton text={producer.ref} label="Copy reference" />}
      />
      {producer.entity === "call" && producer.sql && <Code text={producer.sql} label="Copy SQL" />}
      <LazyLineage root={producer.ref} lineage={producer.lineage} columns={[]} />
    </>
  );
}
