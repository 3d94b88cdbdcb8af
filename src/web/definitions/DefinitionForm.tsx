// The dialog that creates or edits a glossary term, glossary node, domain, data product or tag.

import type { DataProduct, Definition, DefinitionKind, GlossaryTerm } from "../api/generated";
import { write } from "../api/load";
import { toText } from "../lib/format";
import { refHref } from "../lib/ref";
import { navigate } from "../lib/router";
import { DialogForm, openDialog } from "../ui/Dialog";
import { Field, TextArea } from "../ui/Field";
import type { FormValues } from "../ui/Form";
import { updateDefinition } from "./define";
import { DefinitionSelect } from "./DefinitionSelect";
import { kinds } from "./kinds";

interface Props {
  kind: DefinitionKind;
  /** The definition to edit. Without it, the form creates one. */
  old?: Definition;
}

const asTerm = (old?: Definition) => (old?.entity === "glossary_term" ? old : undefined);
const asProduct = (old?: Definition) => (old?.entity === "data_product" ? old : undefined);
const domainOf = (old?: Definition) => (asTerm(old) ?? asProduct(old))?.domain?.ref;

function TermFields({ old }: { old?: GlossaryTerm }) {
  return (
    <>
      <Field name="synonyms" label="Synonyms" value={old?.synonyms.join(", ")} hint="Separated by commas." />
      <TextArea code name="formula" label="Formula" rows={2} value={old?.formula} />
    </>
  );
}

function ProductFields({ old }: { old?: DataProduct }) {
  return (
    <>
      <div class="fields">
        <Field name="status" label="Status" value={old?.status} placeholder="active" />
        <Field name="version" label="Version" value={old?.version} />
      </div>
      <div class="fields">
        <Field name="freshness" label="Freshness" value={old?.sla?.freshness} placeholder="< 24 hours" />
        <Field name="availability" label="Availability" value={old?.sla?.availability} placeholder="99.9%" />
        <Field name="quality_score" label="Quality score" value={old?.sla?.quality_score} placeholder="> 0.95" />
      </div>
      <Field name="consumers" label="Consumers" value={old?.consumers.join(", ")} hint="Separated by commas." />
      <Field name="documentation" label="Documentation" value={old?.documentation} placeholder="https://" />
    </>
  );
}

/**
 * Converts the form's values to the keys that catalog_define takes. An undefined key is not sent, and null clears one.
 */
function keysOf({ kind, old }: Props, { text, optional, list }: FormValues) {
  const common = {
    name: optional("name") ?? undefined,
    description: old ? undefined : optional("description"),
    parent: kinds[kind].parent && optional("parent"),
  };
  if (kind === "tag") return { ...common, display_name: optional("display_name") };
  if (kind === "glossary_term")
    return {
      ...common,
      domain: optional("domain"),
      synonyms: list("synonyms", asTerm(old)?.synonyms),
      formula: optional("formula"),
    };
  if (kind !== "data_product") return common;

  const slaTargets = ["freshness", "availability", "quality_score"]
    .filter(text)
    .map((key) => [key, text(key)] as const);
  return {
    ...common,
    domain: optional("domain"),
    status: optional("status"),
    version: optional("version"),
    documentation: optional("documentation"),
    consumers: list("consumers", asProduct(old)?.consumers),
    sla: slaTargets.length > 0 ? Object.fromEntries(slaTargets) : null,
  };
}

/** Returns only the keys that the user changed. Sending the others could overwrite someone else's concurrent edit. */
function changedKeys(keys: object, old: Definition) {
  const { freshness, availability, quality_score } = asProduct(old)?.sla ?? {};
  const sla = Object.entries({ freshness, availability, quality_score }).flatMap(([key, target]) =>
    target == null ? [] : [[key, String(target)] as const],
  );
  const shown: Record<string, unknown> = {
    ...old,
    domain: domainOf(old),
    sla: sla.length > 0 ? Object.fromEntries(sla) : null,
  };
  return Object.fromEntries(Object.entries(keys).filter(([key, value]) => toText(value) !== toText(shown[key])));
}

function DefinitionForm({ kind, old }: Props) {
  const { parent } = kinds[kind];
  const save = async (values: FormValues) => {
    const keys = keysOf({ kind, old }, values);
    if (old) await updateDefinition(old, "Saved", () => changedKeys(keys, old));
    else navigate(refHref(await write("define", { entity: kind, definition: keys })));
  };
  return (
    <DialogForm submit={old ? "Save" : "Create"} onSubmit={save}>
      {!(old && kind === "tag") && <Field required name="name" label="Name" value={old?.name} />}
      {kind === "tag" && (
        <Field
          name="display_name"
          label="Shown as"
          value={old?.entity === "tag" ? old.display_name : null}
          hint="A tag's own name never changes."
        />
      )}
      {!old && <TextArea name="description" label="Description" rows={3} />}
      {parent && (
        <DefinitionSelect
          of={parent}
          name="parent"
          label={`Part of ${kinds[parent].noun}`}
          value={old?.parent}
          except={old?.ref}
        />
      )}
      {(kind === "glossary_term" || kind === "data_product") && (
        <DefinitionSelect of="domain" name="domain" label="Domain" value={domainOf(old)} />
      )}
      {kind === "glossary_term" && <TermFields old={asTerm(old)} />}
      {kind === "data_product" && <ProductFields old={asProduct(old)} />}
    </DialogForm>
  );
}

export function openDefinitionForm(kind: DefinitionKind, old?: Definition) {
  openDialog(`${old ? "Edit" : "New"} ${kinds[kind].noun}`, <DefinitionForm kind={kind} old={old} />);
}
