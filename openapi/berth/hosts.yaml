paths:
  Hosts:
    get:
      operationId: listHosts
      tags: [Hosts]
      summary: List hosts by name
      parameters:
        - $ref: 'common.yaml#/parameters/Limit'
        - name: marker
          in: query
          description: The `next` of the last page.
          schema: { type: string }
      responses:
        '200':
          description: A page of hosts.
          content: { application/json: { schema: { $ref: '#/schemas/HostList' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Host:
    parameters:
      - $ref: 'common.yaml#/parameters/Host'
    get:
      operationId: getHost
      tags: [Hosts]
      summary: Show the host that a provider belongs to
      responses:
        '200':
          description: The host and its providers.
          content: { application/json: { schema: { $ref: '#/schemas/HostDetail' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    delete:
      operationId: retireHost
      tags: [Hosts]
      summary: Remove a whole tree
      description: It is 409 `berth.host_in_use` while any consumer holds a part of it.
      parameters:
        - name: dry_run
          in: query
          description: Only say what would be removed.
          schema: { type: boolean }
      responses:
        '200':
          description: The providers removed.
          content: { application/json: { schema: { $ref: '#/schemas/Retirement' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

schemas:
  Host:
    type: object
    required: [uuid, name, provider_count, resources]
    additionalProperties: false
    properties: &host-fields
      uuid: { $ref: 'common.yaml#/schemas/Uuid' }
      name: { type: string }
      state: { $ref: 'common.yaml#/schemas/HostState' }
      labels: { $ref: 'common.yaml#/schemas/Labels' }
      template: { type: [string, 'null'], description: The template that it was started from. }
      aggregates: { $ref: 'common.yaml#/schemas/Uuids', description: Those of any of its providers. }
      provider_count: { type: integer }
      resources:
        type: object
        description: By class, children included.
        additionalProperties: { $ref: 'common.yaml#/schemas/Figures' }
  HostDetail:
    type: object
    required: [uuid, name, provider_count, resources, providers]
    additionalProperties: false
    properties:
      <<: *host-fields
      providers:
        type: array
        description: Each is followed by its descendants.
        items:
          type: object
          additionalProperties: false
          properties:
            uuid: { $ref: 'common.yaml#/schemas/Uuid' }
            name: { type: string }
            parent_uuid: { $ref: 'common.yaml#/schemas/OptionalUuid' }
            generation: { type: integer }
            inventories:
              type: object
              description: By class, each with Placement's inventory fields too.
              additionalProperties: { $ref: 'common.yaml#/schemas/Figures' }
            traits: { $ref: 'common.yaml#/schemas/Texts' }
            aggregates: { $ref: 'common.yaml#/schemas/Uuids' }
  HostList:
    type: object
    required: [hosts, next]
    properties:
      hosts: { type: array, items: { $ref: '#/schemas/Host' } }
      next: { $ref: 'common.yaml#/schemas/OptionalText' }
  Retirement:
    type: object
    required: [dry_run, providers]
    properties:
      dry_run: { type: boolean }
      providers: { type: array, items: { $ref: 'common.yaml#/schemas/Named' } }
