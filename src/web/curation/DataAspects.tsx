import type { Subject } from "./curate";
import { Classification, Domain, Owners, Tags, Terms } from "./Labels";
import { CustomProperties, Links, StructuredProperties } from "./Properties";

const sections = [Owners, Domain, Classification, Tags, Terms, Links, CustomProperties, StructuredProperties];

/** The short aspects, which datasets and columns share. */
export function DataAspects({ subject }: { subject: Subject }) {
  return (
    <>
      {sections.map((Aspect, index) => (
        <Aspect key={index} subject={subject} />
      ))}
    </>
  );
}
