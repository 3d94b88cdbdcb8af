import { lazy } from "../ui/lazy";

/** The graph and its layout library are loaded only when one is drawn. */
export const LazyLineage = lazy(async () => (await import("./LineageView")).LineageView);
