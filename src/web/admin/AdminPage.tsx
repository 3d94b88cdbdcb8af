import { Lock } from "lucide-preact";
import { useCaller } from "../api/caller";
import { useUrl } from "../lib/router";
import { NotFound } from "../shell/NotFound";
import { EmptyState } from "../ui/EmptyState";
import { PageHeader } from "../ui/PageHeader";
import { TabLinks, Tabs } from "../ui/Tabs";
import { Connections } from "./Connections";
import { Documents } from "./Documents";
import { Imports } from "./Imports";
import { Notifiers } from "./Notifiers";
import { Oversized } from "./Oversized";
import { Personas } from "./Personas";
import { Scans } from "./Scans";
import { Settings } from "./Settings";
import { Tokens } from "./Tokens";
import { UnmatchedEdges } from "./UnmatchedEdges";

function Catalog() {
  return (
    <Tabs
      tabs={[
        { id: "scans", label: "Scans", content: <Scans /> },
        { id: "settings", label: "Settings", content: <Settings /> },
        { id: "documents", label: "Documents", content: <Documents /> },
        { id: "import", label: "Import", content: <Imports /> },
        { id: "unmatched", label: "Unmatched edges", content: <UnmatchedEdges /> },
        { id: "oversized", label: "Oversized values", content: <Oversized /> },
      ]}
    />
  );
}

/** The parts of the admin page. Each is at /admin/<id>. */
const areas = [
  { id: "catalog", label: "Catalog", Content: Catalog },
  { id: "connections", label: "Connections", Content: Connections },
  { id: "notifiers", label: "Notifiers", Content: Notifiers },
  { id: "personas", label: "Personas", Content: Personas },
  { id: "tokens", label: "Tokens", Content: Tokens },
];

export function AdminPage() {
  const wanted = useUrl().pathname.split("/")[2] || "catalog";
  const { admin } = useCaller();
  const area = areas.find(({ id }) => id === wanted);
  if (!area) return <NotFound />;
  if (!admin)
    return (
      <>
        <PageHeader title="Admin" />
        <EmptyState icon={Lock} title="This is for administrators" />
      </>
    );

  const links = areas.map(({ id, label }) => ({ label, href: `/admin/${id}`, current: id === wanted }));
  return (
    <>
      <PageHeader
        title={area.label}
        breadcrumbs={<a href="/admin">Admin</a>}
        actions={<TabLinks variant="segmented" label="Admin" links={links} />}
      />
      <area.Content />
    </>
  );
}
