import { useRpc, write } from "../api/load";
import { Await } from "../ui/Await";
import { Field } from "../ui/Field";
import { ItemSection } from "../ui/ItemSection";
import { Section } from "../ui/Section";
import { toast } from "../ui/Toasts";
import { Grants } from "./Grants";
import { Requests } from "./Requests";
import { Ungoverned } from "./Ungoverned";

function SpaceOwners({ space, owners, editable }: { space: string; owners: string[]; editable: boolean }) {
  const set = (roles: string[]) => write("set_space_owners", { space, roles });
  const remove = async (role: string) => {
    await set(owners.filter((other) => other !== role));
    toast("Owner removed", () => set(owners));
  };
  return (
    <ItemSection
      title="Owners"
      layout="chips"
      editable={editable}
      none="No owner"
      adds="Add owner"
      items={owners.map((role) => ({ name: role, content: role, remove: () => remove(role) }))}
      onAdd={(values) => set([...owners, values.text("role")])}
    >
      <Field required name="role" label="Role" />
    </ItemSection>
  );
}

/** Of a dataset, or of a space, which has owners. */
export function AccessTab({ target, owners }: { target: string; owners?: string[] }) {
  return (
    <Await loaded={useRpc("can_manage", { ref: target })}>
      {(manages) => (
        <>
          <Ungoverned target={target} />
          {owners && <SpaceOwners space={target} owners={owners} editable={manages === true} />}
          <Section title={manages ? "Requests" : "Your requests"}>
            <Requests filter={{ ref: target }} />
          </Section>
          {manages && <Grants target={target} />}
        </>
      )}
    </Await>
  );
}
