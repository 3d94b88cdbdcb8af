import type { Dataset, Structure as Shape } from "../api/generated";
import { Code } from "../ui/Code";
import { KeyValueList, withoutEmptyValues } from "../ui/KeyValueList";
import { RefLink } from "../ui/RefLink";
import { Section } from "../ui/Section";
import { Table } from "../ui/Table";

const names = (columns: string[]) => columns.length > 0 && <code>{columns.join(", ")}</code>;

function partitions({ type, columns, expression, transforms }: NonNullable<Shape["partitioning"]>) {
  return (
    <>
      {names(expression ? [expression] : (transforms ?? columns))}{" "}
      {type && <span class="muted">by {type.toLowerCase()}</span>}
    </>
  );
}

/** Shows a dataset's keys, partitions, location and view definition, or an API operation's request and result. */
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
  } = structure;
  const facts = withoutEmptyValues([
    [
      "Request",
      method && (
        <code>
          {method} {path}
        </code>
      ),
    ],
    ["Returns", returns && <code>{returns}</code>],
    ["Primary key", names(primary_key)],
    ["Unique", unique_keys.length > 0 && unique_keys.map((key, index) => <div key={index}>{names(key)}</div>)],
    [
      "Foreign keys",
      foreign_keys.length > 0 &&
        foreign_keys.map((key, index) => (
          <div key={index}>
            {names(key.columns)} → <RefLink to={key.references} /> {names(key.referenced_columns)}
          </div>
        )),
    ],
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
