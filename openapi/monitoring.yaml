openapi: 3.1.0
info:
  title: Monitoring
  version: '1'
  description: Probes, metrics, the dashboard and this description. Only `/metrics` needs a token.
servers:
  - url: /
security:
  - token: []
tags:
  - { name: Monitoring, description: For machines that watch Berth. }
  - { name: Dashboard, description: For people who watch Berth. }

paths:
  /healthz:
    get:
      operationId: getHealth
      tags: [Monitoring]
      summary: Check that the process answers
      security: []
      responses:
        '200':
          description: It does, whatever the state of the database.
          content: { application/json: { schema: { $ref: '#/components/schemas/Status' } } }
        4XX: { $ref: 'placement.yaml#/components/responses/Refusal' }
  /readyz:
    get:
      operationId: getReadiness
      tags: [Monitoring]
      summary: Check that requests can be served
      security: []
      responses:
        '200':
          description: The database is reachable and the fleet is loaded.
          content: { application/json: { schema: { $ref: '#/components/schemas/Status' } } }
        '503': { description: 'One of them is not, or did not answer within three seconds.' }
        4XX: { $ref: 'placement.yaml#/components/responses/Refusal' }
  /metrics:
    get:
      operationId: getMetrics
      tags: [Monitoring]
      summary: Read the metrics
      responses:
        '200':
          description: Prometheus's text format.
          content: { text/plain: { schema: { type: string } } }
        4XX: { $ref: 'placement.yaml#/components/responses/Refusal' }
  /docs:
    get:
      operationId: getDocs
      tags: [Monitoring]
      summary: Read the description of every route
      security: []
      responses:
        '200':
          description: One page, which loads nothing else.
          content: { text/html: { schema: { type: string } } }
        4XX: { $ref: 'placement.yaml#/components/responses/Refusal' }
  /docs/{file}:
    get:
      operationId: getDescription
      tags: [Monitoring]
      summary: Read an OpenAPI document, for a code generator
      security: []
      parameters:
        - name: file
          in: path
          required: true
          schema: { type: string, enum: [placement.json, berth.json, monitoring.json] }
      responses:
        '200':
          description: The document, which refers to no other. Placement's is that of microversion 1.39.
          content: { application/json: { schema: { type: object } } }
        4XX: { $ref: 'placement.yaml#/components/responses/Refusal' }
  /ui:
    get:
      operationId: getDashboard
      tags: [Dashboard]
      summary: Open the dashboard
      security: []
      responses: &page
        '200':
          description: The page. It holds no data, and asks for a token before it calls the API.
          content: { text/html: { schema: { type: string } } }
        4XX: { $ref: 'placement.yaml#/components/responses/Refusal' }
  /ui/:
    get:
      operationId: getDashboardWithSlash
      tags: [Dashboard]
      summary: Open the dashboard, by its other address
      security: []
      responses: *page
  /ui/{file}:
    get:
      operationId: getDashboardFile
      tags: [Dashboard]
      summary: Read the dashboard's script, style sheet or icon
      security: []
      parameters:
        - { name: file, in: path, required: true, schema: { type: string } }
      responses:
        '200':
          description: The file.
          content:
            text/javascript: { schema: { type: string } }
            text/css: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        4XX: { $ref: 'placement.yaml#/components/responses/Refusal' }

components:
  securitySchemes:
    token: { type: apiKey, in: header, name: X-Auth-Token }
  schemas:
    Status:
      type: object
      required: [status]
      properties:
        status: { type: string }
