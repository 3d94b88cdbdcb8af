import { useEffect } from "preact/hooks";
import { useSourceKinds } from "../api/connectionKinds";
import type { Entity, SourceKind } from "../api/generated";
import { useMay, useRpc } from "../api/load";
import { DatasetPage } from "../dataset/DatasetPage";
import { DocumentPage } from "../dataset/DocumentPage";
import { SpacePage } from "../dataset/SpacePage";
import { DefinitionPage } from "../definitions/DefinitionPage";
import { InsightCard } from "../knowledge/InsightCard";
import { KnowledgePage } from "../knowledge/KnowledgePage";
import { words } from "../lib/format";
import { refHref } from "../lib/ref";
import { navigate } from "../lib/router";
import { ProducerPage } from "../lineage/ProducerPage";
import { Await } from "../ui/Await";
import { PageHeader } from "../ui/PageHeader";
import { NotFound } from "./NotFound";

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
          <PageHeader title={`${words(entity.entity)} ${entity.id}`} />
          <InsightCard insight={entity} />
        </>
      );
    case "call":
    case "script":
    case "resource":
    case "asset":
      return <ProducerPage producer={entity} />;
    default:
      return <DefinitionPage definition={entity} editable={editable} />;
  }
}

/** The page of whatever a reference names. */
export function EntityPage({ reference }: { reference: string }) {
  const fetched = useRpc("fetch", { ref: reference });
  const editable = useMay("curate", reference);
  const kinds = useSourceKinds();
  // The page waits for these two, since its buttons and tabs depend on them. It does without kinds that fail to load.
  const isWaiting = editable === undefined || !(kinds.data ?? kinds.problem);
  if (fetched.problem?.status === 404) return <NotFound />;
  return (
    <Await loaded={isWaiting ? { ...fetched, data: undefined } : fetched}>
      {(entity) => page(entity, kinds.data ?? [], editable === true)}
    </Await>
  );
}
