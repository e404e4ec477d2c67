paths:
  Usage:
    get:
      operationId: getUsage
      tags: [Reports]
      summary: Show capacity and use at one moment
      parameters:
        - name: group_by
          in: query
          description: The default is class.
          schema: { $ref: '#/schemas/Grouping' }
      responses:
        '200':
          description: A row for each class in each group.
          content: { application/json: { schema: { $ref: '#/schemas/Usage' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Explain:
    get:
      operationId: explain
      tags: [Reports]
      summary: Say what removed each host from a candidates query
      parameters:
        - name: request
          in: query
          description: An /allocation_candidates query at 1.39. Its limit is ignored.
          style: form
          explode: true
          schema: { $ref: '../placement.yaml#/components/schemas/CandidatesQuery' }
      responses:
        '200':
          description: The hosts removed by each constraint, and the nearest misses.
          content: { application/json: { schema: { $ref: '#/schemas/Explanation' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Events:
    get:
      operationId: listEvents
      tags: [Reports]
      summary: Read the journal
      description: Following `next` skips no event. A cursor is 410 `berth.cursor_expired` once events after it are pruned.
      parameters:
        - name: after
          in: query
          description: The `next` of the last page. Without it the page starts at the oldest event.
          schema: { type: string }
        - name: latest
          in: query
          description: Give the newest events instead.
          schema: { type: boolean }
        - name: provider
          in: query
          description: Only this provider and its descendants. A deleted one is found by UUID.
          schema: { type: string }
        - name: consumer
          in: query
          description: Only this consumer.
          schema: { $ref: 'common.yaml#/schemas/Uuid' }
        - $ref: 'common.yaml#/parameters/Limit'
      responses:
        '200':
          description: A page of events, oldest first.
          content: { application/json: { schema: { $ref: '#/schemas/EventPage' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

schemas:
  Grouping:
    type: string
    description: '`class`, `host`, `project`, `aggregate`, or `label:KEY` for a label of hosts.'
    pattern: '^(class|host|project|aggregate|label:[\p{L}\p{N}][\p{L}\p{N}_./:-]{0,127})$'
  Usage:
    type: object
    required: [group_by, usage]
    properties:
      group_by: { $ref: '#/schemas/Grouping' }
      usage:
        type: array
        items:
          type: object
          required: [group, resource_class, capacity, used, free]
          additionalProperties: false
          properties:
            group:
              type: string
              description: |
                The class, the host's name, the project, the aggregate or the label's value. Hosts without the label
                are `(no KEY)`. A value that is empty, or starts with `(` or `"`, is quoted as in JSON.
            resource_class: { type: string }
            capacity: { type: [integer, 'null'], description: Null for a project. }
            used: { type: integer }
            free: { type: [integer, 'null'] }

  Explanation:
    type: object
    required: [summary, hosts, fitting, constraints, nearest, notes]
    additionalProperties: false
    properties:
      summary: { type: string }
      hosts: { type: integer }
      fitting: { type: integer }
      constraints:
        type: array
        description: In the order applied. A host is counted under the first that it fails.
        items:
          type: object
          required: [constraint, reason, removed, remaining]
          properties:
            constraint: { type: string }
            reason: { type: string }
            removed: { type: integer }
            remaining: { type: integer }
      nearest:
        type: array
        items:
          type: object
          required: [host, constraint, reason, shortages]
          properties:
            host: { $ref: 'common.yaml#/schemas/Named' }
            constraint: { type: string }
            reason: { type: string }
            shortages:
              type: array
              items:
                type: object
                required: [resource_class, needed, free, provider, unit_rules]
                properties:
                  resource_class: { type: string }
                  needed: { type: integer }
                  free: { type: integer }
                  provider:
                    $ref: 'common.yaml#/schemas/Named'
                    type: [object, 'null']
                    description: Null when the figures are sums over several groups.
                  unit_rules: { type: [string, 'null'], description: 'Set when there is room, but not in this amount.' }
      notes: { $ref: 'common.yaml#/schemas/Texts' }

  EventPage:
    type: object
    required: [events, next, more]
    properties:
      next: { type: string, description: 'The `after` for the following page, now or later.' }
      more: { type: boolean, description: Whether the limit cut this page short. }
      events:
        type: array
        items:
          type: object
          required: [id, at, kind, actor, request_id, cause, consumer, providers, before, after]
          additionalProperties: false
          properties:
            id: { type: integer }
            at: { $ref: 'common.yaml#/schemas/Time' }
            kind:
              type: string
              description: |
                `consumer.created`, `.updated` or `.deleted`; `provider.created`, `.updated`, `.deleted`,
                `.inventories`, `.traits`, `.aggregates` or `.recounted`; `trait.created` or `.deleted`;
                `resource_class.created`, `.renamed` or `.deleted`; `token.created` or `.revoked`;
                `host.state` or `.labels`; `project.labels`; `policy.updated`; `template.saved` or `.deleted`;
                `plan.started` or `.cancelled`; `step.succeeded` or `.failed`; `fleet.reloaded`. More may be added.
            actor: { type: string }
            request_id: { $ref: 'common.yaml#/schemas/OptionalText' }
            cause: { type: [string, 'null'], description: "Set when a plan's step made the change." }
            consumer: { $ref: 'common.yaml#/schemas/OptionalUuid' }
            providers:
              type: array
              items:
                type: object
                required: [uuid, name]
                properties:
                  uuid: { $ref: 'common.yaml#/schemas/Uuid' }
                  name: { type: [string, 'null'], description: Null once it is deleted. }
            before: { description: 'What changed, as it was. Null for something new.' }
            after: { description: 'What changed, as it became. Null for something deleted.' }
