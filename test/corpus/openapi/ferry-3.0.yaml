# Written by hand, with anchors, shared parameters and operations that have no id.
openapi: 3.0.3
info:
  title: Island ferries
  version: 2024-05
  description: >
    Timetables and bookings for the crossings
    between Åland and the mainland.
servers:
  - url: https://ferry.example.com/v2
x-errors: &errors
  '404':
    $ref: '#/components/responses/NotFound'
paths:
  /routes:
    get:
      operationId: listRoutes
      summary: List routes
      tags: [Timetable]
      responses:
        '200':
          description: The routes
  /routes/{route}/sailings:
    parameters:
      - $ref: '#/components/parameters/Route'
    get:
      operationId: sailings.list
      parameters:
        - name: day
          in: query
          schema: {type: string, format: date}
      responses:
        <<: *errors
        '200':
          description: That day's sailings
    head:
      responses: *errors
  /bookings:
    post:
      operationId: createBooking
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Booking'
      callbacks:
        delayed:
          '{$request.body#/notifyUrl}':
            post:
              operationId: notifyDelay
              responses:
                '204': {description: Received}
      responses:
        '201':
          description: Booked
  /bookings/{id}:
    summary: One booking
    x-internal: false
    get:
      operationId: getBooking
      responses: *errors
    delete:
      deprecated: true
      description: |
        Cancels the booking.

        Vehicles are refunded *in full*.
      responses: *errors
  x-planned:
    get:
      operationId: listCabins
components:
  parameters:
    Route: {name: route, in: path, required: true, schema: {type: string}}
  responses:
    NotFound:
      description: There is no such thing
  schemas:
    Booking:
      type: object
      properties:
        notifyUrl: {type: string}
        returnTrip:
          $ref: '#/components/schemas/Booking'
