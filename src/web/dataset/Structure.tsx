import type { Dataset, ForeignKey, Structure as Shape } from "../api/generated";
import { Code } from "../ui/Code";
import { KeyValueList, withoutEmptyValues } from "../ui/KeyValueList";
import { RefLink } from "../ui/RefLink";
import { Section } from "../ui/Section";
import { Table } from "../ui/Table";

const names = (columns: string[]) => columns.length > 0 && <code>{columns.join(", ")}</code>;

const remark = (text?: string | false) => text && <span class="muted"> ({text})</span>;

const caveat = (key: ForeignKey) =>
  remark(key.not_enforced ? "not enforced" : key.not_valid && "older rows were not checked");

function referencingKeys({ keys, withheld, truncated }: NonNullable<Shape["referenced_by"]>) {
  return (
    <>
      {keys.map((key, index) => (
        <div key={index}>
          <RefLink to={key.dataset} /> {names(key.columns)} → {names(key.referenced_columns)}
          {caveat(key)}
        </div>
      ))}
      {withheld > 0 && <div class="muted">{withheld} that you may not see</div>}
      {truncated && <div class="muted">There are more.</div>}
    </>
  );
}

function userTypes(types: NonNullable<Shape["types"]>) {
  return Object.entries(types).map(([name, { labels, base_type }]) => (
    <div key={name}>
      <code>{name}</code> {base_type && <span class="muted">based on {base_type} </span>}
      {labels && `is one of: ${labels.join(", ")}`}
    </div>
  ));
}

function partitions({ type, columns, expression, transforms }: NonNullable<Shape["partitioning"]>) {
  return (
    <>
      {names(expression ? [expression] : (transforms ?? columns))}{" "}
      {type && <span class="muted">by {type.toLowerCase()}</span>}
    </>
  );
}

/** Shows a dataset's keys, partitions, location and definition, and what a routine or an API operation takes and gives. */
export function Structure({ dataset: { structure, schema_document } }: { dataset: Dataset }) {
  const {
    primary_key,
    unique_keys = [],
    foreign_keys,
    partitioning,
    location,
    definition,
    method,
    path,
    returns,
    routine,
    rules = [],
  } = structure;
  const uniqueKey = (columns: string[], index = 0) => (
    <div key={index}>
      {names(columns)}
      {remark(structure.without_overlaps?.some((key) => String(key) === String(columns)) && "without overlaps")}
    </div>
  );
  const facts = withoutEmptyValues([
    [
      "Request",
      method && (
        <code>
          {method} {path}
        </code>
      ),
    ],
    ["Language", structure.language],
    ["Parameters", names(routine?.parameters.map((name, index) => name || `$${index + 1}`) ?? [])],
    ["Returns", returns && <code>{returns}</code>],
    [
      "Run by triggers",
      !!routine?.triggers.length &&
        routine.triggers.map(({ name, table }) => (
          <div key={table + name}>
            <code>{name}</code> on <RefLink to={table} />
          </div>
        )),
    ],
    ["Primary key", primary_key.length > 0 && uniqueKey(primary_key)],
    ["Unique", unique_keys.length > 0 && unique_keys.map(uniqueKey)],
    [
      "Foreign keys",
      foreign_keys.length > 0 &&
        foreign_keys.map((key, index) => (
          <div key={index}>
            {names(key.columns)} → <RefLink to={key.references} /> {names(key.referenced_columns)}
            {caveat(key)}
          </div>
        )),
    ],
    ["Referenced by", structure.referenced_by && referencingKeys(structure.referenced_by)],
    ["Rules", names(rules.map(({ name }) => name))],
    ["Required in new rows only", names(structure.not_valid_not_null ?? [])],
    ["Types", structure.types && userTypes(structure.types)],
    ["Partitions", partitioning && partitions(partitioning)],
    ["Location", location && <code>{location}</code>],
    ["Format", structure.format],
    ["Schema document", schema_document && <RefLink to={schema_document} />],
  ]);
  return (
    <>
      {facts.length > 0 && (
        <Section title="Structure">
          <KeyValueList items={facts} />
        </Section>
      )}
      {definition && (
        <Section title="Definition">
          <Code text={definition} label="Copy definition" />
        </Section>
      )}
    </>
  );
}

/** The parameters of an API operation, which are shown instead of columns. */
export function Parameters({ parameters }: { parameters: NonNullable<Shape["parameters"]> }) {
  return (
    <Section title="Parameters">
      {parameters.length === 0 ? (
        <p class="muted">It has none.</p>
      ) : (
        <Table label="Parameters" headings={["Name", "In", "Type", "Description"]}>
          {parameters.map((parameter) => (
            <tr key={`${parameter.in} ${parameter.name}`}>
              <th scope="row">
                <span class="mono">{parameter.name}</span> {parameter.required && <small>required</small>}
              </th>
              <td>{parameter.in}</td>
              <td class="mono muted">{parameter.type}</td>
              <td>{parameter.description}</td>
            </tr>
          ))}
        </Table>
      )}
    </Section>
  );
}
