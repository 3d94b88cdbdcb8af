import { BellOff } from "lucide-preact";
import { Problem } from "../api/client";
import type { Watch } from "../api/generated";
import { write } from "../api/load";
import { Button } from "../ui/Button";
import { closeDialog, DialogForm, openDialog } from "../ui/Dialog";
import { Checkbox } from "../ui/Field";
import type { FormValues } from "../ui/Form";
import { toast } from "../ui/Toasts";
import { topics, topicsOf, typesIn } from "./topics";

/** A watch that was made in SQL may have only some types of a topic. It keeps those until the choice of topics changes. */
function chosenTypes(values: FormValues, old: string[] | null) {
  const chosen = topics.filter(({ label }) => values.all("topic").includes(label));
  if (chosen.length === 0) throw new Problem(0, "Choose at least one kind of change");
  const before = topicsOf(old);
  if (chosen.length === before.length && chosen.every((topic) => before.includes(topic))) return old;
  if (chosen.length === topics.length) return null;
  return chosen.flatMap((topic) => (old && before.includes(topic) ? typesIn(topic, old) : topic.families));
}

export async function unwatch(ref: string, name: string) {
  await write("unwatch", { ref });
  toast(`You no longer watch ${name}`);
}

export function openWatchDialog(ref: string, name: string, watch?: Watch) {
  const types = watch?.types ?? null;
  const save = async (values: FormValues) => {
    await write("watch", { ref, options: { upstream: values.checked("upstream"), types: chosenTypes(values, types) } });
    toast(`Changes to ${name} will arrive in your inbox`);
  };
  openDialog(
    `Watch ${name}`,
    <DialogForm submit={watch ? "Save" : "Start watching"} onSubmit={save}>
      <fieldset>
        <legend>Tell me of changes to</legend>
        {topics.map((topic) => (
          <Checkbox
            key={topic.label}
            name="topic"
            label={topic.label}
            value={topic.label}
            checked={topicsOf(types).includes(topic)}
          />
        ))}
      </fieldset>
      <Checkbox name="upstream" label="Also watch everything that feeds it" checked={watch?.upstream} />
      {watch && (
        <div class="row">
          <Button icon={BellOff} onClick={() => unwatch(ref, name).then(closeDialog)}>
            Stop watching
          </Button>
        </div>
      )}
    </DialogForm>,
  );
}
