// Generates the datasets and the queries of the search benchmarks.  Word frequencies follow Zipf's law.
//
//   node bench-search.mjs estate FROM TO   prints catalog_register calls for the datasets numbered FROM to TO - 1
//   node bench-search.mjs queries          prints one query a line, after its class and a tab

import { once } from "node:events";

import { Random } from "./bench-random.mjs";
import { CATALOG, columnsOf, schemaOf } from "./bench-tables.mjs";

const VOCABULARY = 50_000;
const BATCH_SIZE = 1000;
const QUERIES_IN_A_CLASS = 30;
const TYPES = ["table", "table", "table", "view"];

// Invents the vocabulary, most common word first.  A word is two to four syllables and a final consonant.
// The first 1,000 have at most three syllables, as common words tend to be short.
function makeWords() {
  const random = new Random(7);
  const words = new Set();
  const syllable = () => random.pick("bcdfghklmnprstvz") + random.pick("aeiou");
  while (words.size < VOCABULARY) {
    words.add(random.several(2, words.size < 1000 ? 3 : 4, syllable).join("") + random.pick("bkmpx"));
  }
  return [...words];
}

const WORDS = makeWords();

// Picks a word whose rank is between "first" and "last", with a probability inversely proportional to its rank.
function wordBetween(random, first, last) {
  const share = random.below(1_000_000) / 1_000_000;
  return WORDS[Math.floor(first * ((last + 1) / first) ** share) - 1];
}

function datasetOf(number) {
  const random = new Random(number);
  const words = (least, most) => random.several(least, most, () => wordBetween(random, 1, VOCABULARY));
  const names = new Set();
  const width = columnsOf(number).length;
  while (names.size < width) names.add(words(1, 2).join("_"));
  return {
    path: [CATALOG, schemaOf(number), `${words(1, 3).join("_")}_${number % 500}`],
    type: random.pick(TYPES),
    comment: random.percent(50) ? words(5, 15).join(" ") : null,
    columns: [...names].map((name) => ({ name, type: "bigint", comment: random.percent(20) ? words(3, 8).join(" ") : null })),
  };
}

async function printEstate(from, to) {
  for (let first = from; first < to; first += BATCH_SIZE) {
    const batch = JSON.stringify(Array.from({ length: BATCH_SIZE }, (_, offset) => datasetOf(first + offset)));
    if (!process.stdout.write(`SELECT FROM catalog_register('estate', '${batch}');\n`)) await once(process.stdout, "drain");
  }
}

function printQueries() {
  const random = new Random(11);
  const classes = {
    common: () => wordBetween(random, 1, 100),
    rare: () => wordBetween(random, 5000, VOCABULARY),
    several: () => [...new Set(random.several(2, 3, () => wordBetween(random, 3, 300)))].join(" "),
  };
  for (const [name, make] of Object.entries(classes)) {
    for (let i = 0; i < QUERIES_IN_A_CLASS; i++) console.log(`${name}\t${make()}`);
  }
}

if (process.argv[2] === "queries") printQueries();
else await printEstate(Number(process.argv[3]), Number(process.argv[4]));
