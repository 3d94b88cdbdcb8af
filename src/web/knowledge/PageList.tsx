import { FileText, Plus } from "lucide-preact";
import { useMay, usePagedView } from "../api/load";
import type { Page } from "../api/types";
import { refHref } from "../lib/ref";
import { navigate, useAddress } from "../lib/router";
import { Await } from "../ui/Await";
import { Empty } from "../ui/Empty";
import { ShowMore } from "../ui/Growing";
import { PageHeader } from "../ui/PageHeader";
import { Time } from "../ui/Time";
import { PageEditor } from "./PageEditor";

export function PageList() {
  const editable = useMay("curate");
  const loaded = usePagedView<Page>("pages", { order: "written_at.desc" }, 100);
  if (useAddress().pathname === "/pages/new") {
    return (
      <>
        <PageHeader title="New page" above={<a href="/pages">Pages</a>} />
        <PageEditor onSaved={(ref) => navigate(refHref(ref), true)} onCancel={() => navigate("/pages")} />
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
      <Await loaded={loaded}>
        {({ rows, more }) =>
          rows.length === 0 ? (
            <Empty icon={FileText} title="No pages yet" />
          ) : (
            <>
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
              {more && <ShowMore onClick={loaded.showMore} />}
            </>
          )
        }
      </Await>
    </>
  );
}
