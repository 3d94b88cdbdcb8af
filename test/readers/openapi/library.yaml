openapi: 3.0.3
info: {title: Library, version: "1"}
paths:
  x-owner:
    get: {operationId: notAnOperation}
  /books:
    summary: Not an operation either
    x-amazon-any-method: {operationId: norThis}
    post:
      operationId: books.add
      summary: Add a book
      description: Add a book
      tags: [books, café]
      callbacks:
        shelved:
          "{$request.body#/url}":
            post: {operationId: aCallback}
      responses: {"201": {description: Added}}
    get:
      description: |
        Lists "every" book.
        Slowly. 📚
      deprecated: true
      parameters:
        - $ref: "#/components/parameters/limit"
        - name: filter
          in: query
          content:
            application/json:
              schema: {type: object}
      responses: {"200": {description: Books}}
  /books/{id}:
    parameters:
      - {name: id, in: path, schema: {type: string}}
      - {name: trace, in: header, description: For support}
    get:
      operationId: getBook
      summary: One book
      description: By its number.
      parameters:
        - {name: id, in: query, required: true, schema: {type: boolean}}
        - {name: id, in: path, required: true, schema: {$ref: "#/components/schemas/Id"}}
      responses: {"200": {description: A book}}
    delete:
      operationId: getBook
      summary: Withdraw
      responses: {"204": {description: Gone}}
components:
  parameters:
    limit: {name: limit, in: query, description: At most, schema: {type: integer}}
  schemas:
    Id: {type: integer}
