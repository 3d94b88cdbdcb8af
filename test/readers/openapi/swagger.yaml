swagger: 2.0
info: {title: Kiln, version: "1"}
paths:
  /firings:
    post:
      operationId: 007
      tags: kiln
      parameters:
        - $ref: "#/parameters/cone"
        - {name: load, in: body, required: true, schema: {$ref: "#/definitions/Load"}}
      responses: {200: {description: Lit}}
    query: {operationId: onlyFrom32}
    put: {operationId: 1.50}
    head: {operationId: null}
    patch: {operationId: ""}
    options: {operationId: "null"}
    delete: null
parameters:
  cone: {name: cone, in: formData, type: number}
definitions:
  Load: {type: array}
