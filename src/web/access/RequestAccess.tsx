import { LockOpen } from "lucide-preact";
import { useRpc, write } from "../api/load";
import { refLabel } from "../lib/ref";
import { Button } from "../ui/Button";
import { DialogForm, openDialog } from "../ui/Dialog";
import { Select, TextArea } from "../ui/Field";
import type { FormValues } from "../ui/Form";
import { toast } from "../ui/Toasts";
import { accessLevels } from "./levels";
import { UngovernedNotice } from "./UngovernedNotice";

/** The "Request access" button. It is hidden from those who manage the dataset or space. */
export function RequestAccess({ target }: { target: string }) {
  if (useRpc("can_manage", { ref: target }).data !== false) return null;

  const send = async (values: FormValues) => {
    await write("request_access", { ref: target, level: values.text("level"), reason: values.text("reason") });
    toast("Request sent");
  };
  const ask = () =>
    openDialog(
      `Request access to ${refLabel(target)}`,
      <DialogForm submit="Send request" onSubmit={send}>
        <UngovernedNotice target={target} />
        <Select
          name="level"
          label="Level"
          value="read"
          choices={accessLevels}
          hint="These are rights in the catalog, not in the source."
        />
        <TextArea required name="reason" label="Reason" rows={3} />
      </DialogForm>,
    );
  return (
    <Button icon={LockOpen} onClick={ask}>
      Request access
    </Button>
  );
}
