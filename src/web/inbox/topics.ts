// The topics that a watch can be limited to. Each stands for some families of event types, such as "column".

export const topics = [
  { label: "Structure", families: ["dataset", "column", "key"] },
  { label: "Curation", families: ["curation"] },
  { label: "Incidents, checks and runs", families: ["incident", "check", "run", "contract"] },
  { label: "Access requests", families: ["access"] },
];

type Topic = (typeof topics)[number];

/** Returns those of a watch's types that belong to a topic. */
export const typesIn = (topic: Topic, types: string[]) =>
  types.filter((type) => topic.families.includes(type.split(".")[0] ?? ""));

/** Returns the topics of which a watch has any type. A watch without types has them all. */
export const topicsOf = (types: string[] | null) =>
  topics.filter((topic) => types === null || typesIn(topic, types).length > 0);
