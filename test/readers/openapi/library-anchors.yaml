# The same operations as library.yaml, by way of anchors and merge keys.
x-shared:
  - &words Replaced before any use
  - &words Add a book
  - &query {in: query}
  - &loser {in: cookie, name: loser, description: At most}
  - &answers {"200": {description: Fine}}
  - &reading {operationId: getBook, summary: Overridden, responses: *answers}
openapi: 3.0.3
paths:
  /books:
    post:
      operationId: repeated
      operationId: books.add
      summary: *words
      description: *words
      tags: [books, café]
      responses: *answers
    <<:
      get:
        description: "Lists \"every\" book.\nSlowly. \U0001F4DA"
        deprecated: True
        parameters:
          - {<<: [*query, *loser], name: limit, schema: &integer {type: integer}}
          - {name: filter, <<: *query, schema: {type: object}}
        responses: *answers
  /books/{id}:
    parameters:
      - {&name name: id, in: path, schema: {type: string}}
      - {*name : trace, in: header, description: For support}
    get:
      summary: One book
      <<: *reading
      description: By its number.
      parameters:
        - {<<: *query, name: id, required: true, schema: {type: boolean}}
        - {name: id, in: path, schema: *integer}
    delete:
      <<: *reading
      summary: Withdraw
