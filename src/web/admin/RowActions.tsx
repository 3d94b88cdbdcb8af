import { Pencil, Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { write } from "../api/load";
import { Button } from "../ui/Button";
import { confirmThen, openDialog } from "../ui/Dialog";

interface Props {
  of: "connection" | "persona";
  name: string;
  form: ComponentChildren;
  /** What dropping it does. */
  consequence: string;
}

export function RowActions({ of, name, form, consequence }: Props) {
  const drop = () => confirmThen(`Drop “${name}”?`, consequence, "Drop", () => write(`drop_${of}`, { name }));
  return (
    <>
      <Button look="quiet" icon={Pencil} label={`Edit ${name}`} onClick={() => openDialog(`Edit “${name}”`, form)} />
      <Button look="quiet" icon={Trash2} label={`Drop ${name}`} onClick={drop} />
    </>
  );
}
