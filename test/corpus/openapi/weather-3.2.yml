---
openapi: "3.2.0"
info: {title: Weather stations, version: "1"}
webhooks:
  frost:
    post:
      operationId: frostWarning
paths:
  "/stations/{id}":
    $ref: "#/components/pathItems/Station"
    delete:
      operationId: retire-station
  "/readings":
    query:
      operationId: search readings
      parameters:
      - name: below
        in: query
        schema:
          type: [number, "null"]
    additionalOperations:
      PURGE:
        summary: Drop the cached readings
  "/v1/readings":
    get:
      $ref: "#/components/x-operations/legacy%20readings"
components:
  pathItems:
    Station:
      get:
        operationId: get-station
      put: {}
  x-operations:
    legacy readings:
      operationId: legacy-readings
