paths:
  Consumers:
    get:
      operationId: listConsumers
      x-access-rule: berth:consumers:list
      tags: [Consumers]
      summary: List consumers
      parameters:
        - name: provider
          in: query
          description: Only holders of this provider or its descendants.
          schema: { type: string }
        - name: project_id
          in: query
          description: Only this project.
          schema: { type: string }
        - name: consumer_type
          in: query
          description: Only this type.
          schema: { $ref: 'common.yaml#/schemas/ConsumerType' }
        - $ref: 'labels.yaml#/parameters/Select'
        - $ref: 'labels.yaml#/parameters/Search'
        - $ref: 'labels.yaml#/parameters/UuidMatch'
        - name: sort
          in: query
          schema: { type: string, enum: [uuid, project_id, consumer_type, created_at], default: uuid }
        - $ref: 'labels.yaml#/parameters/Order'
        - $ref: 'labels.yaml#/parameters/Count'
        - $ref: 'common.yaml#/parameters/Limit'
        - $ref: 'common.yaml#/parameters/Marker'
      responses:
        '200':
          description: A page of consumers.
          content: { application/json: { schema: { $ref: '#/schemas/ConsumerList' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Renew:
    post:
      operationId: renewConsumers
      x-access-rule: berth:placements
      tags: [Consumers]
      x-repeatable: true
      summary: Give claims that expire their whole `ttl_seconds` again
      description: A claim that is not named in `gone` lives at least that long. Nothing is added to the journal.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/schemas/ConsumerRenewal' }
            example:
              consumers: [44444444-4444-4444-8444-444444444444]
      responses:
        '200':
          description: Which are gone.
          content: { application/json: { schema: { $ref: '#/schemas/Renewed' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Consumer:
    parameters:
      - $ref: 'common.yaml#/parameters/Consumer'
    get:
      operationId: getConsumer
      x-access-rule: berth:consumers:show
      tags: [Consumers]
      x-ignores-unknown-query: true
      summary: Show a consumer
      responses:
        '200':
          description: The consumer.
          content: { application/json: { schema: { $ref: '#/schemas/Consumer' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    patch:
      operationId: labelConsumer
      x-access-rule: berth:consumers:update
      tags: [Consumers]
      x-repeatable: true
      summary: Change a consumer's labels
      description: |
        Its generation stays, and its hold and its migrations take the same labels. A hold keeps `berth/held-for` and
        `berth/held-type` as they are. `berth/migration-of` can be removed, but not set.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: 'labels.yaml#/schemas/LabelEdit' } } }
      responses:
        '200':
          description: The consumer.
          content: { application/json: { schema: { $ref: '#/schemas/Consumer' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

schemas:
  ConsumerRenewal:
    type: object
    required: [consumers]
    additionalProperties: false
    properties:
      consumers: { type: array, maxItems: 10000, items: { $ref: 'common.yaml#/schemas/Uuid' } }
  Renewed:
    type: object
    required: [renewed, gone]
    additionalProperties: false
    properties:
      renewed: { type: integer, description: One that exists and does not expire is neither renewed nor gone. }
      gone: { $ref: 'common.yaml#/schemas/Uuids' }
  Consumer:
    type: object
    required:
      [
        uuid,
        project_id,
        user_id,
        consumer_type,
        generation,
        created_at,
        updated_at,
        labels,
        source,
        request,
        hosts,
        allocations,
      ]
    additionalProperties: false
    properties:
      uuid: { $ref: 'common.yaml#/schemas/Uuid' }
      project_id: { type: string }
      user_id: { type: string }
      consumer_type: { $ref: 'common.yaml#/schemas/OptionalText' }
      generation: { type: integer }
      created_at: { $ref: 'common.yaml#/schemas/Time' }
      updated_at: { $ref: 'common.yaml#/schemas/Time' }
      ttl_seconds: { type: integer, description: This and `expires_at` are absent for one that does not expire. }
      expires_at: { $ref: 'common.yaml#/schemas/Time' }
      labels: { $ref: 'common.yaml#/schemas/Labels' }
      source: { type: [string, 'null'], description: The source that last described it. }
      request:
        {
          type: [object, 'null'],
          description: 'Null unless Berth placed it or a source described it, and it holds the amounts that it asked for.',
        }
      hosts:
        type: array
        description: The roots of its non-sharing providers.
        items: { $ref: 'common.yaml#/schemas/Named' }
      allocations:
        type: object
        description: By provider UUID.
        additionalProperties:
          type: object
          required: [name, resources]
          properties:
            name: { type: string }
            resources: { $ref: 'common.yaml#/schemas/Amounts' }
  ConsumerList:
    type: object
    required: [consumers, next]
    properties:
      consumers: { type: array, items: { $ref: '#/schemas/Consumer' } }
      next: { $ref: 'common.yaml#/schemas/OptionalText' }
      total: { $ref: 'labels.yaml#/schemas/Total' }
