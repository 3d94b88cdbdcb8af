import { SearchX } from "lucide-preact";
import { Empty } from "../ui/Empty";
import { PageHeader } from "../ui/PageHeader";

export function NotFound() {
  return (
    <>
      <PageHeader title="Not found" />
      <Empty icon={SearchX} title="There is nothing here">
        It does not exist, or it is not yours to see. <a href="/">Search the catalog</a> instead.
      </Empty>
    </>
  );
}
