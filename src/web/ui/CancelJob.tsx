import { X } from "lucide-preact";
import { write } from "../api/load";
import { Button } from "./Button";
import { toast } from "./Toasts";

/** The button that cancels a queued or running job. "what" names the job for a screen reader, as in "the import". */
export function CancelJob({ id, what }: { id: number; what: string }) {
  const cancel = async () => {
    const { cancelled } = await write("cancel_job", { id });
    toast(cancelled ? "Cancelled" : "It had already ended");
  };
  return (
    <Button icon={X} label={`Cancel ${what}`} onClick={cancel}>
      Cancel
    </Button>
  );
}
