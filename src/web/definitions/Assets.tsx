// Lists, adds and removes the datasets of a data product.

import type { DataProduct } from "../api/generated";
import { refLocation } from "../lib/ref";
import { Badge } from "../ui/Badge";
import { Field } from "../ui/Field";
import { RefLink } from "../ui/RefLink";
import { ListSection } from "./ListSection";
import { RefField } from "./RefField";

const assetsOf = ({ assets }: DataProduct) =>
  assets.map((asset) => ({
    name: asset.ref,
    value: asset,
    content: (
      <div class="row">
        <RefLink to={asset.ref} />
        <small class="grow">{refLocation(asset.ref)}</small>
        {asset.role && <Badge>{asset.role}</Badge>}
      </div>
    ),
  }));

export function Assets({ product, editable }: { product: DataProduct; editable: boolean }) {
  return (
    <ListSection
      title="Assets"
      layout="cards"
      definition={product}
      list="assets"
      entriesOf={assetsOf}
      editable={editable}
      emptyText="It holds no datasets yet."
      noun="Asset"
      addition={({ text, optional }) => ({ ref: text("ref"), role: optional("role") })}
    >
      <RefField label="Dataset" />
      <Field name="role" label="Role" placeholder="fact" />
    </ListSection>
  );
}
