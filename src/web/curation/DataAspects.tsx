import type { Subject } from "./curate";
import { Classification, Domain, Owners, Tags, Terms } from "./Labels";
import { CustomProperties, Links, StructuredProperties } from "./Properties";

const sections = [Owners, Domain, Classification, Tags, Terms, Links, CustomProperties, StructuredProperties];

/** The sections for the small aspects that both datasets and columns have, such as owners and tags. */
export function DataAspects({ subject }: { subject: Subject }) {
  return (
    <>
      {sections.map((Aspect, index) => (
        <Aspect key={index} subject={subject} />
      ))}
    </>
  );
}
