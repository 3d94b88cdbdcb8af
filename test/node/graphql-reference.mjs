// Runs graphql-js, the reference implementation, so that tests can compare our GraphQL reader with it.
// Each line of input is a JSON object, {"ask": ..., "sdl": ...}.  The reply is one line: {"answer": ...}, or
// {"error": ...} if graphql-js rejects the SDL.  The answer depends on "ask":
//
//   print       the schema as graphql-js prints it, sorted by name
//   build       true, which only says that the SDL is valid
//   introspect  the result of the fullest introspection query, as JSON text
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
