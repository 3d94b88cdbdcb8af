// What graphql-js makes of SDL.  Each line of input is a JSON object, {"ask": ..., "sdl": ...},
// and gets one line back: {"answer": ...}, or {"error": ...} if buildSchema refuses the SDL.
//
//   print       the schema in graphql-js's own printing, sorted by name
//   build       true
//   introspect  the result of its fullest introspection query, as JSON text
import { createInterface } from "node:readline";
import {
  buildSchema,
  introspectionFromSchema,
  lexicographicSortSchema,
  printSchema,
} from "graphql";

const QUESTIONS = {
  build: () => true,
  print: (schema) => printSchema(lexicographicSortSchema(schema)),
  introspect: (schema) => JSON.stringify(introspectionFromSchema(schema)),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { ask, sdl } = JSON.parse(line);
  try {
    console.log(JSON.stringify({ answer: QUESTIONS[ask](buildSchema(sdl)) }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
