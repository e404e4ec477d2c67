paths:
  Usage:
    get:
      operationId: getUsage
      x-access-rule: berth:usage
      tags: [Reports]
      summary: Show capacity and use, now or over a period
      description: |
        With `from`, the answer is what was charged over time: holds are left out, and a move counts once. A project's
        reader sees only that project.
      parameters:
        - name: group_by
          in: query
          schema: { $ref: '#/schemas/Grouping', default: class }
        - name: from
          in: query
          description: Where the period starts, as a date such as `2026-11-01` or a time with its offset.
          schema: { type: string }
        - name: to
          in: query
          description: Where it ends. That moment is not part of it. The default is now.
          schema: { type: string }
        - name: step
          in: query
          description: Give each row a series, with a point for each hour or day.
          schema: { type: string, enum: [hour, day] }
        - name: time_zone
          in: query
          description: The IANA time zone of dates and steps.
          schema: { type: string, default: UTC }
        - name: project_id
          in: query
          description: Only this project. It cannot be grouped by hosts, their labels or aggregates.
          schema: { $ref: 'common.yaml#/schemas/ExternalId' }
        - name: resource_class
          in: query
          description: Only this class.
          schema: { type: string, pattern: '^[A-Z0-9_]{1,255}$' }
      responses:
        '200':
          description: A row for each class in each group.
          content:
            application/json:
              schema: { anyOf: [{ $ref: '#/schemas/Usage' }, { $ref: '#/schemas/UsageHistory' }] }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Backfill:
    post:
      operationId: backfillUsage
      x-access-rule: berth:usage:backfill
      tags: [Reports]
      summary: Add usage from before Berth had any provider
      description: It can be done once. The providers are taken to have been as they are now.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/schemas/UsageBackfill' } } }
      responses:
        '200':
          description: What was added.
          content: { application/json: { schema: { $ref: '#/schemas/UsageBackfilled' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

schemas:
  Grouping:
    type: string
    title: 'class, host, project, aggregate, label:KEY or consumer-label:KEY'
    description: '`class`, `host`, `project`, `aggregate`, `label:KEY` for a label of hosts, or `consumer-label:KEY`.'
    pattern: '^(class|host|project|aggregate|(consumer-)?label:[\p{L}\p{N}][\p{L}\p{N}_./:-]{0,127})$'
  Usage:
    type: object
    required: [group_by, usage]
    properties:
      group_by: { $ref: '#/schemas/Grouping' }
      usage:
        type: array
        items: { $ref: '#/schemas/UsageRow' }
  UsageRow:
    type: object
    required: [group, resource_class, capacity, used, free, available, out_of_service]
    additionalProperties: false
    properties:
      group: &group
        type: string
        description: |
          The class, the host's name, the project, the aggregate or the label's value. Those without the label
          are `(no KEY)`. A value that is empty, or starts with `(` or `"`, is quoted as in JSON.
      resource_class: { type: string }
      capacity: { type: [integer, 'null'], description: Null for a project or a label of consumers. }
      used: { type: integer }
      free: { type: [integer, 'null'] }
      available:
        type: [integer, 'null']
        description: The part of `free` that is on hosts that are active and not disabled.
      out_of_service: { type: [integer, 'null'], description: The rest of `free`. }
  UsageHistory:
    type: object
    required: [group_by, from, to, complete_from, notes, usage]
    additionalProperties: false
    properties:
      group_by: { $ref: '#/schemas/Grouping' }
      from: { $ref: 'common.yaml#/schemas/Time', description: 'As asked, or `complete_from` if that is later.' }
      to: { $ref: 'common.yaml#/schemas/Time', description: 'As asked, or now if that is earlier.' }
      complete_from: { $ref: 'common.yaml#/schemas/Time', description: Nothing is known of the time before. }
      notes: { $ref: 'common.yaml#/schemas/Texts' }
      usage:
        type: array
        items: { $ref: '#/schemas/UsageHistoryRow' }
  UsageHistoryRow:
    type: object
    required: [group, resource_class, unit_hours, mean, peak, capacity]
    additionalProperties: false
    properties:
      group: *group
      resource_class: { type: string }
      <<: &figures
        unit_hours: { type: number, description: 'The amount times the hours for which it was held.' }
        mean: { type: number }
        peak: { type: integer, description: The most that was held at one moment. }
        capacity: { type: [number, 'null'], description: Its mean. Null for a project or a label of consumers. }
      series:
        type: array
        description: Only with `step`.
        items: { $ref: '#/schemas/UsagePoint' }
  UsagePoint:
    type: object
    required: [from, to, unit_hours, mean, peak, capacity]
    additionalProperties: false
    properties:
      from: { $ref: 'common.yaml#/schemas/Time' }
      to: { $ref: 'common.yaml#/schemas/Time' }
      <<: *figures
  UsageBackfill:
    type: object
    required: [note, claims]
    additionalProperties: false
    properties:
      note:
        type: string
        minLength: 1
        maxLength: 1024
        description: Where the figures come from. Every report that takes them in repeats it.
      claims:
        type: array
        minItems: 1
        maxItems: 20000
        items:
          type: object
          required: [from, to, project_id, allocations]
          additionalProperties: false
          properties:
            from: { $ref: 'common.yaml#/schemas/Time' }
            to: { $ref: 'common.yaml#/schemas/Time' }
            project_id: { $ref: 'common.yaml#/schemas/ExternalId' }
            labels: { $ref: 'common.yaml#/schemas/NewLabels' }
            allocations: { $ref: 'common.yaml#/schemas/Holdings' }
  UsageBackfilled:
    type: object
    required: [claims, from, to]
    additionalProperties: false
    properties:
      claims: { type: integer }
      from: { $ref: 'common.yaml#/schemas/Time' }
      to: { $ref: 'common.yaml#/schemas/Time' }
      dry_run: { $ref: 'common.yaml#/schemas/Previewed' }
