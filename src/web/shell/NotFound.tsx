import { SearchX } from "lucide-preact";
import { EmptyState } from "../ui/EmptyState";
import { PageHeader } from "../ui/PageHeader";

export function NotFound() {
  return (
    <>
      <PageHeader title="Not found" />
      <EmptyState icon={SearchX} title="There is nothing here">
        It does not exist, or it is not yours to see. <a href="/">Search the catalog</a> instead.
      </EmptyState>
    </>
  );
}
