import { FileText, Lock, Plus } from "lucide-preact";
import { useMay } from "../api/load";
import { refHref } from "../lib/ref";
import { navigate, useAddress } from "../lib/router";
import { Empty } from "../ui/Empty";
import { Listing } from "../ui/Listing";
import { PageHeader } from "../ui/PageHeader";
import { Time } from "../ui/Time";
import { PageEditor } from "./PageEditor";

export function PageList() {
  const editable = useMay("curate");
  if (useAddress().pathname === "/pages/new") {
    return (
      <>
        <PageHeader title="New page" above={<a href="/pages">Pages</a>} />
        {editable && <PageEditor onSaved={(ref) => navigate(refHref(ref), true)} onCancel={() => navigate("/pages")} />}
        {editable === false && <Empty icon={Lock} title="Pages are written by curators" />}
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
      <Listing of="pages" filter={{ order: "written_at.desc" }} empty={<Empty icon={FileText} title="No pages yet" />}>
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
      </Listing>
    </>
  );
}
