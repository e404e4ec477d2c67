paths:
  Hosts:
    get:
      operationId: listHosts
      x-access-rule: berth:hosts:list
      tags: [Hosts]
      summary: List hosts
      parameters:
        - $ref: 'labels.yaml#/parameters/Select'
        - $ref: 'labels.yaml#/parameters/Search'
        - $ref: 'labels.yaml#/parameters/UuidMatch'
        - name: over_capacity
          in: query
          schema: { $ref: 'labels.yaml#/schemas/OverCapacity' }
        - name: sort
          in: query
          description: |
            `name`, `state`, or a resource class, by its share in use. Hosts without the class come last. `fullest` takes
            each host's fullest class, and counts a host that is over capacity as fuller than any that is not.
          schema: { type: string, default: name }
        - $ref: 'labels.yaml#/parameters/Order'
        - $ref: 'labels.yaml#/parameters/Count'
        - $ref: 'common.yaml#/parameters/Limit'
        - $ref: 'common.yaml#/parameters/Marker'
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
      x-access-rule: berth:hosts:show
      tags: [Hosts]
      x-ignores-unknown-query: true
      summary: Show the host that a provider belongs to
      responses:
        '200':
          description: The host and its providers.
          content: { application/json: { schema: { $ref: '#/schemas/HostDetail' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    patch:
      operationId: changeHost
      x-access-rule: berth:hosts:update
      tags: [Hosts]
      x-repeatable: true
      summary: Change a host's state or labels
      description: Its generation stays. A provider that is not a root is 400 `berth.not_a_host`.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/schemas/HostEdit' } } }
      responses:
        '200':
          description: The host and its providers.
          content: { application/json: { schema: { $ref: '#/schemas/HostDetail' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    delete:
      operationId: retireHost
      x-access-rule: berth:hosts:delete
      tags: [Hosts]
      summary: Remove a whole tree
      description: It is 409 `berth.host_in_use` while any consumer holds a part of it.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      responses:
        '200':
          description: The providers removed.
          content: { application/json: { schema: { $ref: '#/schemas/Retirement' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

schemas:
  Host:
    type: object
    required:
      [
        uuid,
        name,
        state,
        state_reason,
        state_set_by,
        state_owner,
        labels,
        template,
        source,
        aggregates,
        provider_count,
        resources,
      ]
    additionalProperties: false
    properties: &host-fields
      uuid: { $ref: 'common.yaml#/schemas/Uuid' }
      name: { type: string }
      state: { $ref: 'common.yaml#/schemas/HostState' }
      state_reason: { $ref: 'common.yaml#/schemas/OptionalText' }
      state_set_by: { type: [string, 'null'], description: Null while it is active. }
      state_owner:
        type: [string, 'null']
        description: '`source`, or a plan as in `plan 3`, if that set the state and may lift it. Null for a person.'
      labels: { $ref: 'common.yaml#/schemas/Labels' }
      source: { type: [string, 'null'], description: The source that last described it. }
      template: { type: [string, 'null'], description: The template that it was started from. }
      aggregates: { $ref: 'common.yaml#/schemas/Uuids', description: Those of any of its providers. }
      provider_count: { type: integer }
      resources:
        type: object
        description: By class, children included.
        additionalProperties: { $ref: 'common.yaml#/schemas/Figures' }
  HostDetail:
    type: object
    required:
      [
        uuid,
        name,
        state,
        state_reason,
        state_set_by,
        state_owner,
        labels,
        template,
        source,
        aggregates,
        provider_count,
        resources,
        providers,
      ]
    additionalProperties: false
    properties:
      <<: *host-fields
      providers:
        type: array
        description: Each is followed by its descendants.
        items: { $ref: '#/schemas/Provider' }
      last_maintenance: { $ref: '#/schemas/Maintenance' }
  Maintenance:
    type: object
    description: The last result of a roll's `maintain_host` step on a host.
    required: [at, by, executor, plan, step, outcome, note]
    additionalProperties: false
    properties:
      at: { $ref: 'common.yaml#/schemas/Time' }
      by: { type: string, description: Who made the plan. }
      executor: { $ref: 'common.yaml#/schemas/OptionalText' }
      plan: { type: integer }
      step: { type: integer }
      outcome: { type: string, enum: [succeeded, failed] }
      note: { $ref: 'common.yaml#/schemas/OptionalText' }
  Provider:
    type: object
    required: [uuid, name, parent_uuid, generation, inventories, traits, aggregates]
    additionalProperties: false
    properties:
      uuid: { $ref: 'common.yaml#/schemas/Uuid' }
      name: { type: string }
      parent_uuid: { $ref: 'common.yaml#/schemas/OptionalUuid' }
      generation: { type: integer }
      inventories:
        type: object
        description: By class.
        additionalProperties:
          type: object
          required:
            [
              total,
              reserved,
              min_unit,
              max_unit,
              step_size,
              allocation_ratio,
              capacity,
              used,
              free,
              available,
              out_of_service,
            ]
          properties:
            total: { type: integer }
            reserved: { type: integer }
            min_unit: { type: integer }
            max_unit: { type: integer }
            step_size: { type: integer }
            allocation_ratio: { type: number }
            capacity: { type: integer }
            used: { type: integer }
            free: { type: integer }
            available: { type: integer }
            out_of_service: { type: integer }
      traits: { $ref: 'common.yaml#/schemas/Texts' }
      aggregates: { $ref: 'common.yaml#/schemas/Uuids' }
  HostEdit:
    type: object
    additionalProperties: false
    dependentRequired: { state_reason: [state] }
    properties:
      state: { $ref: 'common.yaml#/schemas/HostState' }
      state_reason: { $ref: 'common.yaml#/schemas/StateReason' }
      labels: { $ref: 'common.yaml#/schemas/LabelChanges' }
  HostList:
    type: object
    required: [hosts, next]
    properties:
      hosts: { type: array, items: { $ref: '#/schemas/Host' } }
      next: { $ref: 'common.yaml#/schemas/OptionalText' }
      total: { $ref: 'labels.yaml#/schemas/Total' }
  Retirement:
    type: object
    required: [dry_run, providers]
    properties:
      dry_run: { type: boolean }
      providers: { type: array, items: { $ref: 'common.yaml#/schemas/Named' } }
