import type { Definition } from "../api/types";
import { refPlace } from "../lib/ref";
import { Badge } from "../ui/Badge";
import { Field } from "../ui/Field";
import { ItemSection } from "../ui/ItemSection";
import { RefLink } from "../ui/RefLink";
import { redefine } from "./define";
import { RefField } from "./RefField";

export function Assets({ product, editable }: { product: Definition; editable: boolean }) {
  const { assets = [] } = product;
  const items = assets.map((asset) => ({
    name: asset.ref,
    content: (
      <div class="row">
        <RefLink to={asset.ref} />
        <small class="grow">{refPlace(asset.ref)}</small>
        {asset.role && <Badge>{asset.role}</Badge>}
      </div>
    ),
    remove: () =>
      redefine(product, "Asset removed", (now) => ({ assets: now.assets?.filter(({ ref }) => ref !== asset.ref) })),
  }));
  return (
    <ItemSection
      title="Assets"
      layout="cards"
      items={items}
      editable={editable}
      none="It holds no datasets yet."
      adds="Add asset"
      onAdd={({ text, optional }) =>
        redefine(product, "Asset added", (now) => ({
          assets: [...(now.assets ?? []), { ref: text("ref"), role: optional("role") }],
        }))
      }
    >
      <RefField label="Dataset" />
      <Field name="role" label="Role" placeholder="fact" />
    </ItemSection>
  );
}
