import { useEffect } from "preact/hooks";
import { useSourceKinds } from "../api/connectionKinds";
import type { Entity, SourceKind } from "../api/generated";
import { useCapability, useRpc } from "../api/load";
import { DatasetPage } from "../dataset/DatasetPage";
import { DocumentPage } from "../dataset/DocumentPage";
import { SpacePage } from "../dataset/SpacePage";
import { InsightCard } from "../knowledge/InsightCard";
import { KnowledgePage } from "../knowledge/KnowledgePage";
import { humanize } from "../lib/format";
import { refHref } from "../lib/ref";
import { navigate } from "../lib/router";
import { ProducerPage } from "../lineage/ProducerPage";
import { AsyncContent } from "../ui/AsyncContent";
import { lazy } from "../ui/lazy";
import { PageHeader } from "../ui/PageHeader";
import { NotFound } from "./NotFound";

const DefinitionPage = lazy(async () => (await import("../definitions/DefinitionPage")).DefinitionPage);

function Redirect({ to }: { to: string }) {
  useEffect(() => navigate(to, true), [to]);
  return null;
}

function page(entity: Entity, kinds: SourceKind[], editable: boolean) {
  switch (entity.entity) {
    case "dataset":
      return <DatasetPage dataset={entity} kinds={kinds} editable={editable} />;
    case "column":
      return <Redirect to={refHref(entity.ref)} />;
    case "space":
      return <SpacePage space={entity} />;
    case "schema_document":
      return <DocumentPage document={entity} />;
    case "knowledge_page":
      return <KnowledgePage page={entity} editable={editable} />;
    case "insight":
    case "memory":
      return (
        <>
          <PageHeader title={`${humanize(entity.entity)} ${entity.id}`} />
          <InsightCard insight={entity} />
        </>
      );
    case "call":
    case "script":
    case "resource":
    case "asset":
      return <ProducerPage producer={entity} editable={editable} />;
    default:
      return <DefinitionPage definition={entity} editable={editable} />;
  }
}

/** Fetches the entity that a reference names, and shows the page for its type. */
export function EntityPage({ reference }: { reference: string }) {
  const fetched = useRpc("fetch", { ref: reference });
  const editable = useCapability("curate", reference);
  const kinds = useSourceKinds();
  // Wait for both, because the page's buttons and tabs depend on them. If the kinds fail to load, go on without them.
  const isWaiting = editable === undefined || !(kinds.data ?? kinds.problem);
  if (fetched.problem?.status === 404) return <NotFound />;
  return (
    <AsyncContent loaded={isWaiting ? { ...fetched, data: undefined } : fetched}>
      {(entity) => page(entity, kinds.data ?? [], editable === true)}
    </AsyncContent>
  );
}
