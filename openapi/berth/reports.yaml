paths:
  Explain:
    get:
      operationId: explain
      x-access-rule: berth:explain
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
      x-access-rule: berth:events:list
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
        - name: before
          in: query
          description: With `latest`, only events whose `id` is lower. It pages back through a history.
          schema: { type: integer, minimum: 1, maximum: 9007199254740991 }
        - name: provider
          in: query
          description: Only this provider and its descendants. A deleted one is found too, by name until another has that.
          schema: { type: string }
        - name: consumer
          in: query
          description: Only this consumer, by its UUID or its name.
          schema: { type: string, minLength: 1 }
        - name: kind
          in: query
          description: Only this kind, such as `consumer.deleted`, or all of a subject, such as `consumer`. Repeatable.
          schema: { type: array, items: { type: string } }
        - name: since
          in: query
          description: Only events from this time on.
          schema: { $ref: 'common.yaml#/schemas/Time' }
        - name: wait
          in: query
          description: If there is no event yet, answer when there is one, or after this many seconds.
          schema: { type: number, minimum: 0, maximum: 300 }
        - $ref: 'common.yaml#/parameters/Limit'
      responses:
        '200':
          description: A page of events, oldest first.
          content: { application/json: { schema: { $ref: 'events.yaml#/schemas/EventPage' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

schemas:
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
        items: { $ref: '#/schemas/Miss' }
      notes: { $ref: 'common.yaml#/schemas/Texts' }
  Miss:
    type: object
    required: [host, constraint, reason, shortages]
    properties:
      host: { $ref: 'common.yaml#/schemas/Named' }
      constraint: { type: string }
      reason: { type: string }
      shortages:
        type: array
        items: { $ref: '#/schemas/Shortage' }
  Shortage:
    type: object
    required: [resource_class, needed, free, provider, unit_rules]
    properties:
      resource_class: { type: string }
      needed: { type: integer }
      free: { type: integer }
      provider:
        anyOf: [{ $ref: 'common.yaml#/schemas/Named' }, { type: 'null' }]
        description: Null when the figures are sums over several groups.
      unit_rules: { type: [string, 'null'], description: 'Set when there is room, but not in this amount.' }
