openapi: 3.1.0
info:
  title: Shipping
  version: "1.0"
paths:
  /shipments:
    get:
      operationId: listShipments
      summary: List the shipments of an order
      tags: [shipments]
      parameters:
        - { name: order_id, in: query, required: true, schema: { type: integer } }
      responses:
        "200": { description: The shipments of the order }
    post:
      operationId: createShipment
      summary: Book a parcel with a carrier
      tags: [shipments]
      responses:
        "201": { description: The shipment and its label }
  /shipments/{id}/tracking:
    get:
      operationId: trackShipment
      summary: Show where a parcel is
      tags: [tracking]
      parameters:
        - { name: id, in: path, required: true, schema: { type: string } }
      responses:
        "200": { description: The scans of the parcel so far }
