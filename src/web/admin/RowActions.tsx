import { Pencil, Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { write } from "../api/load";
import { Button } from "../ui/Button";
import { confirmThen, openDialog } from "../ui/Dialog";

interface Props {
  of: "connection" | "persona";
  name: string;
  /** The content of the edit dialog. */
  form: ComponentChildren;
  /** What dropping it does, as shown in the confirmation dialog. */
  consequence: string;
}

/** The Edit and Drop buttons in the table row of a connection or persona. */
export function RowActions({ of, name, form, consequence }: Props) {
  const drop = () => confirmThen(`Drop “${name}”?`, consequence, "Drop", () => write(`drop_${of}`, { name }));
  return (
    <>
      <Button variant="quiet" icon={Pencil} label={`Edit ${name}`} onClick={() => openDialog(`Edit “${name}”`, form)} />
      <Button variant="quiet" icon={Trash2} label={`Drop ${name}`} onClick={drop} />
    </>
  );
}
