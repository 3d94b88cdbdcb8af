import { FileText, Lock, Plus } from "lucide-preact";
import { useCapability } from "../api/load";
import { refHref } from "../lib/ref";
import { navigate, useUrl } from "../lib/router";
import { EmptyState } from "../ui/EmptyState";
import { ViewRows } from "../ui/ViewRows";
import { PageHeader } from "../ui/PageHeader";
import { Time } from "../ui/Time";
import { PageEditor } from "./PageEditor";

/** Lists the knowledge pages at /pages, and shows the editor of a new one at /pages/new. */
export function PageList() {
  const editable = useCapability("curate");
  if (useUrl().pathname === "/pages/new") {
    return (
      <>
        <PageHeader title="New page" breadcrumbs={<a href="/pages">Pages</a>} />
        {editable && <PageEditor onSaved={(ref) => navigate(refHref(ref), true)} onCancel={() => navigate("/pages")} />}
        {editable === false && <EmptyState icon={Lock} title="Pages are written by curators" />}
      </>
    );
  }
  return (
    <>
      <PageHeader
        title="Pages"
        actions={
          editable && (
            <a class="button primary" href="/pages/new">
              <Plus />
              New page
            </a>
          )
        }
      >
        What people know about the data, written down.
      </PageHeader>
      <ViewRows
        of="pages"
        filter={{ order: "written_at.desc" }}
        empty={<EmptyState icon={FileText} title="No pages yet" />}
      >
        {(rows) => (
          <ul class="entries">
            {rows.map((page) => (
              <li key={page.ref}>
                <FileText />
                <div class="grow">
                  <a href={refHref(page.ref)}>{page.title}</a>
                  <p class="muted clamp">{page.summary}</p>
                </div>
                <small class="wide-only">
                  {page.written_by}, <Time at={page.written_at} />
                </small>
              </li>
            ))}
          </ul>
        )}
      </ViewRows>
    </>
  );
}
