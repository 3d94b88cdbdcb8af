import { useRpc, write } from "../api/load";
import { AsyncContent } from "../ui/AsyncContent";
import { Field } from "../ui/Field";
import { ItemSection } from "../ui/ItemSection";
import { Section } from "../ui/Section";
import { toast } from "../ui/Toasts";
import { Grants } from "./Grants";
import { Requests } from "./Requests";
import { UngovernedNotice } from "./UngovernedNotice";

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
      emptyText="No owner"
      addLabel="Add owner"
      items={owners.map((role) => ({ name: role, content: role, remove: () => remove(role) }))}
      onAdd={(values) => set([...owners, values.text("role")])}
    >
      <Field required name="role" label="Role" />
    </ItemSection>
  );
}

/** The Access tab of a dataset or a space. Only a space has owners, so only it passes "owners". */
export function AccessTab({ target, owners }: { target: string; owners?: string[] }) {
  return (
    <AsyncContent loaded={useRpc("can_manage", { ref: target })}>
      {(manages) => (
        <>
          <UngovernedNotice target={target} />
          {owners && <SpaceOwners space={target} owners={owners} editable={manages === true} />}
          <Section title={manages ? "Requests" : "Your requests"}>
            <Requests filter={{ ref: target }} />
          </Section>
          {manages && <Grants target={target} />}
        </>
      )}
    </AsyncContent>
  );
}
