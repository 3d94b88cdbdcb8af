import { lazy } from "../ui/lazy";

/** LineageView, loaded on first use so that the layout library is not part of the first page. */
export const LazyLineage = lazy(async () => (await import("./LineageView")).LineageView);
