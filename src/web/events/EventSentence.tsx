// An event as a sentence with links. sql/install/events/sentences.sql says the same in plain text.

import type { ComponentChildren } from "preact";
import type { CatalogEvent } from "../api/generated";
import { plural } from "../lib/format";
import { RefLink } from "../ui/RefLink";

type SaidEvent = Pick<CatalogEvent, "type" | "ref" | "actor" | "detail">;

/** The parts of a sentence, which are joined with spaces. */
type Words = ComponentChildren[];

const listFormat = new Intl.ListFormat("en");
const linkTo = (ref: string | null | undefined) => (ref ? <RefLink to={ref} /> : "something that you cannot see");
const code = (text: string | null | undefined) => <code>{text ?? "unknown"}</code>;
const quoted = (text = "") => `“${text}”`;

function aboutConnection({ type, actor, detail }: SaidEvent): Words {
  const name = <strong>{detail.connection}</strong>;
  const datasets = plural(detail.datasets ?? 0, "dataset");
  switch (type) {
    case "dataset.created":
      return ["The first scan of", name, `found ${datasets}`];
    case "dataset.removed":
      return [`${actor} removed the connection`, name, `with its ${datasets}`];
    case "dataset.returned":
      return ["A scan of", name, `found ${datasets} again`];
    case "scan.failed":
      return ["The scan of", name, `failed: ${detail.error ?? ""}`];
    default:
      return ["Scans of", name, "work again"];
  }
}

function columnChange({ type, previous_type, nullable }: SaidEvent["detail"]): Words {
  const retyped = type === undefined ? [] : ["changed from", code(previous_type), "to", code(type)];
  if (nullable === undefined) return retyped;
  return [...retyped, ...(retyped.length > 0 ? ["and"] : []), nullable ? "may now be null" : "may no longer be null"];
}

function aboutEntity({ type, ref, actor, detail }: SaidEvent): Words {
  const it = linkTo(ref);
  const access = [`${detail.level ?? ""} access to`, it];
  switch (type) {
    case "dataset.created":
      return [it, "was created"];
    case "dataset.removed":
      return [it, detail.reason === "excluded" ? "was excluded from scans" : "was removed"];
    case "dataset.returned":
      return [it, "is back"];
    case "dataset.renamed":
      return [it, "was renamed to", linkTo(detail.to_ref)];
    case "dataset.redefined":
      return [it, detail.type === detail.previous_type ? "was redefined" : `is now of the type ${detail.type ?? ""}`];
    case "column.added":
      return ["The column", it, "was added"];
    case "column.removed":
      return ["The column", it, "was removed"];
    case "column.renamed":
      return ["The column", it, "was renamed to", detail.to ? code(detail.to) : linkTo(detail.to_ref)];
    case "column.changed":
      return ["The column", it, ...columnChange(detail)];
    case "key.changed": {
      const target = detail.key === "foreign" ? ["to", linkTo(detail.references)] : [];
      const columns = code(detail.columns?.join(", "));
      return [`A ${detail.key ?? ""} key of`, it, "on", columns, ...target, `was ${detail.change ?? ""}`];
    }
    case "curation.changed":
      return [`${actor} changed the ${listFormat.format(detail.aspects ?? []).replaceAll("_", " ")} of`, it];
    case "incident.raised":
      return [`${actor} raised the incident ${quoted(detail.title)} on`, it];
    case "incident.resolved":
      return [`${actor} resolved the incident ${quoted(detail.title)} on`, it];
    case "check.failed":
      return ["The rule", code(detail.rule), detail.status === "error" ? "could not be checked on" : "failed on", it];
    case "check.recovered":
      return ["The rule", code(detail.rule), "passes again on", it];
    case "run.failed":
      return ["A run of", it, "failed"];
    case "access.requested":
      return [`${detail.requester ?? ""} asked for`, ...access];
    case "access.decided":
      return [`${actor} ${detail.status ?? ""} the request of ${detail.requester ?? ""} for`, ...access];
    case "insight.captured":
      return [`${actor} submitted`, it, "for review"];
    default:
      return [it, "has changed"];
  }
}

export function EventSentence({ event }: { event: SaidEvent }) {
  const words = event.ref === null ? aboutConnection(event) : aboutEntity(event);
  return <span class="wrap">{words.flatMap((word, index) => (index > 0 ? [" ", word] : [word]))}</span>;
}
