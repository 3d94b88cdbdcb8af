import { useCaller } from "../api/caller";
import type { SchemaDocument } from "../api/generated";
import { bytes } from "../lib/format";
import { Code } from "../ui/Code";
import { CopyButton } from "../ui/CopyButton";
import { Breadcrumbs } from "../ui/Breadcrumbs";
import { Notice } from "../ui/Notice";
import { PageHeader } from "../ui/PageHeader";
import { Time } from "../ui/Time";
import { DownloadButton } from "./DownloadButton";

/** The page of a schema document, which is the stored OpenAPI or GraphQL text of a connection. */
export function DocumentPage({ document }: { document: SchemaDocument }) {
  const { admin } = useCaller();
  return (
    <>
      <PageHeader
        title={document.name}
        breadcrumbs={<Breadcrumbs of={document.ref} />}
        actions={
          <>
            {admin && <DownloadButton of={document.ref} />}
            <CopyButton text={document.ref} label="Copy reference" />
          </>
        }
      >
        {document.media_type} · {bytes(document.size_bytes)} · version {document.version},{" "}
        <Time at={document.updated_at} />
      </PageHeader>
      {document.note && <Notice title="Only its beginning is shown">An administrator can download all of it.</Notice>}
      <Code text={document.body} label="Copy document" />
    </>
  );
}
