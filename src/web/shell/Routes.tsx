// Chooses the page for the URL's path. The code of every page but search is loaded on first use.

import { useErrorBoundary } from "preact/hooks";
import { asProblem } from "../api/client";
import { useUrl } from "../lib/router";
import { SearchPage } from "../search/SearchPage";
import { Button } from "../ui/Button";
import { lazy } from "../ui/lazy";
import { ProblemNotice } from "../ui/Notice";
import { NotFound } from "./NotFound";

const HomePage = lazy(async () => (await import("../inbox/HomePage")).HomePage);
const EntityPage = lazy(async () => (await import("./EntityPage")).EntityPage);
const DefinitionList = lazy(async () => (await import("../definitions/DefinitionList")).DefinitionList);
const PageList = lazy(async () => (await import("../knowledge/PageList")).PageList);
const ChangesPage = lazy(async () => (await import("../events/ChangesPage")).ChangesPage);
const SensitivePage = lazy(async () => (await import("../sensitivity/SensitivePage")).SensitivePage);
const ReviewPage = lazy(async () => (await import("../knowledge/ReviewPage")).ReviewPage);
const MigrationPage = lazy(async () => (await import("../impact/MigrationPage")).MigrationPage);
const AdminPage = lazy(async () => (await import("../admin/AdminPage")).AdminPage);

export function Routes() {
  const { pathname, searchParams } = useUrl();
  const [failure] = useErrorBoundary() as [unknown, unknown];
  if (failure)
    return (
      <ProblemNotice problem={asProblem(failure)} action={<Button onClick={() => location.reload()}>Reload</Button>} />
    );

  switch (pathname.split("/")[1]) {
    case "":
      return <SearchPage />;
    case "home":
      return <HomePage />;
    case "view":
      return <EntityPage reference={searchParams.get("ref") ?? ""} />;
    case "glossary":
      return <DefinitionList key="glossary_term" kind="glossary_term" />;
    case "domains":
      return <DefinitionList key="domain" kind="domain" />;
    case "products":
      return <DefinitionList key="data_product" kind="data_product" />;
    case "tags":
      return <DefinitionList key="tag" kind="tag" />;
    case "pages":
      return <PageList />;
    case "changes":
      return <ChangesPage />;
    case "sensitive":
      return <SensitivePage />;
    case "review":
      return <ReviewPage />;
    case "migration":
      return <MigrationPage />;
    case "admin":
      return <AdminPage />;
    default:
      return <NotFound />;
  }
}
