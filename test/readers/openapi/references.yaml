openapi: 3.2.0
components:
  pathItems:
    first: {$ref: "#/components/pathItems/second"}
    second:
      get: {operationId: chained}
      put: {operationId: overridden}
    circle: {$ref: "#/components/pathItems/circle"}
    list: [1]
  parameters:
    a/b~1 é: {name: escaped, in: query, description: Far, schema: {type: [string, "null"]}}
    circle: {$ref: "#/components/parameters/circle"}
webhooks:
  rang:
    post: {operationId: aWebhook}
paths:
  /chain:
    $ref: "#/components/pathItems/first"
    put: {operationId: own}
  /search/{in}:
    query:
      operationId: search
      parameters:
        - {$ref: "#/components/parameters/a~1b~01%20%C3%A9", description: Near}
        - $ref: "#/components/parameters/circle"
        - $ref: "#/components/parameters/absent"
        - $ref: common.yaml#/page
    additionalOperations:
      COPY:
        parameters:
          - $ref: "#/paths/~1search~1%7Bin%7D/query/parameters/0"
      x-note: {}
  /copy:
    $ref: "#/paths/~1chain"
  /elsewhere:
    $ref: paths/elsewhere.yaml
  /circle:
    $ref: "#/components/pathItems/circle"
  /dangling:
    $ref: "#/components/pathItems/absent"
  /list:
    $ref: "#/components/pathItems/list"
  /empty:
  /included: !include included.yaml
  /split:
    get: {$ref: operations/get.yaml}
    put: {$ref: "#/components/pathItems/second/put"}
