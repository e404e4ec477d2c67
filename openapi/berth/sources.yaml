paths:
  Sources:
    get:
      operationId: listSources
      x-access-rule: berth:sources:list
      tags: [Sources]
      summary: List sources by name, with when each was last synced
      parameters:
        - $ref: 'common.yaml#/parameters/Limit'
        - $ref: 'common.yaml#/parameters/Marker'
      responses:
        '200':
          description: A page of sources.
          content: { application/json: { schema: { $ref: '#/schemas/SourceList' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Source:
    parameters:
      - { name: name, in: path, required: true, schema: { $ref: 'fleet.yaml#/schemas/TemplateName' } }
    get:
      operationId: getSource
      x-access-rule: berth:sources:show
      tags: [Sources]
      summary: Show a source and its rules
      responses:
        '200': &source
          description: The source.
          content: { application/json: { schema: { $ref: '#/schemas/Source' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    put:
      operationId: syncSource
      x-access-rule: berth:sources:update
      tags: [Sources]
      summary: Make the ledger match what a platform has, in one transaction
      description: |
        It records facts, so it may put a host over capacity. It changes only what this source has added, and leaves
        people's labels and states. A consumer that it gave allocations, and no longer lists, is removed as by a repair,
        unless it has changed since `as_of` or a guard objects. A view that is older than the last changes nothing.

        It is 409 `berth.source_conflict` if a host belongs to another source.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
        - name: max_deletions
          in: query
          description: The caller's word that the view is whole. It replaces every guard but `incomplete` and `older`.
          schema: { type: integer, minimum: 0, maximum: 2000000 }
      requestBody:
        required: true
        x-max-bytes: 67108864
        content: { application/json: { schema: { $ref: '#/schemas/SourceView' } } }
      responses:
        '200':
          description: What differed.
          content: { application/json: { schema: { $ref: '#/schemas/Synced' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    delete:
      operationId: deleteSource
      x-access-rule: berth:sources:delete
      tags: [Sources]
      summary: Delete a source and its rules
      description: Its hosts and consumers stay as they are, and the next source that lists them takes them over.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      responses:
        '200': *source
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

schemas:
  SourceView:
    type: object
    required: [as_of, hosts, consumers]
    additionalProperties: false
    properties:
      as_of:
        $ref: 'common.yaml#/schemas/Time'
        description: When the reading of the platform began. A time in the future counts as now.
      incomplete:
        type: array
        description: Why the view may leave something out. With any reason, nothing is removed.
        maxItems: 100
        items: { type: string, maxLength: 1024 }
      hosts:
        type: array
        description: As in a fleet file. Without `inventories`, it keeps those it has, and is created only if it has children.
        items: { $ref: 'fleet.yaml#/schemas/HostEntry' }
      consumers: { type: array, maxItems: 200000, items: { $ref: '#/schemas/SourceConsumer' } }
      unread:
        type: array
        description: Guests that exist, but of which only the name could be read. Their consumers stay as they are.
        maxItems: 200000
        items:
          type: object
          required: [name, project_id]
          additionalProperties: false
          properties:
            uuid: { $ref: 'common.yaml#/schemas/Uuid', description: 'If it is given, the name need not be right.' }
            name: { type: string, maxLength: 1024 }
            project_id: { $ref: 'common.yaml#/schemas/ExternalId' }
      rules:
        type: array
        description: They bind as the policy's do, and are no part of it.
        maxItems: 1000
        items: { $ref: 'scheduling.yaml#/schemas/Rule' }
      templates:
        type: array
        description: |
          Each needs its `name`, and gets the label `berth/source`. One that is no longer listed is deleted or, while it has
          hosts, gets a `max_hosts` of 0.
        maxItems: 1000
        items: { $ref: 'fleet.yaml#/schemas/Template' }
  SourceConsumer:
    type: object
    required: [uuid]
    additionalProperties: false
    dependentRequired: { resources: [host] }
    properties:
      uuid: { $ref: 'common.yaml#/schemas/Uuid' }
      name: { type: string, minLength: 1, maxLength: 1024, description: It becomes the label `name`. }
      project_id: { $ref: 'common.yaml#/schemas/ExternalId' }
      user_id: { $ref: 'common.yaml#/schemas/ExternalId' }
      consumer_type: { type: string, maxLength: 255, pattern: '^[A-Z0-9_]+$', default: BERTH }
      host: { type: string, maxLength: 4096, description: A name or a UUID. }
      resources:
        type: object
        description: What it uses on `host`. Leave it out if the platform writes its own allocations.
        minProperties: 1
        maxProperties: 100
        propertyNames: { $ref: 'fleet.yaml#/schemas/UpperCaseName' }
        additionalProperties: { type: integer, minimum: 1, maximum: 2147483647 }
      labels: { $ref: 'common.yaml#/schemas/NewLabels' }
      request:
        $ref: 'scheduling.yaml#/schemas/Request'
        description: What a move must find for it. If it names no resources, they are those that the consumer holds.
  Synced:
    type: object
    required: [name, dry_run, hosts, consumers, rules, templates, guards, audit_id, notes]
    additionalProperties: false
    properties:
      name: { type: string }
      dry_run: { type: boolean }
      hosts: &differences
        type: array
        description: Those that are identical are left out.
        items: { $ref: 'fleet.yaml#/schemas/Difference' }
      consumers: *differences
      rules: { $ref: 'common.yaml#/schemas/Texts', description: 'One line for each that is new, changed or gone.' }
      templates: { $ref: 'common.yaml#/schemas/Texts', description: Likewise. }
      guards: { type: array, description: Why nothing was removed., items: { $ref: '#/schemas/SyncGuard' } }
      audit_id:
        { type: [integer, 'null'], description: The audit whose undo puts back the consumers that were removed. }
      notes: { $ref: 'common.yaml#/schemas/Texts', description: 'What was left as it is, and why. At most 1,000.' }
  SyncGuard:
    type: object
    required: [guard, detail]
    additionalProperties: false
    properties:
      guard:
        type: string
        enum: [older, incomplete, cap, share_deleted, host_missing]
        description: |
          `cap` and `share_deleted` are the audit's, and count the source's own hosts or consumers. `host_missing`: a
          host vanished together with its consumers.
      detail: { type: string }
  Source:
    type: object
    required: [name, as_of, synced_at, synced_by, hosts, consumers, rules]
    additionalProperties: false
    properties:
      name: { type: string }
      dry_run: { $ref: 'common.yaml#/schemas/Previewed' }
      as_of: { $ref: 'common.yaml#/schemas/Time' }
      synced_at:
        { $ref: 'common.yaml#/schemas/Time', description: 'When it was last synced, with or without a change.' }
      synced_by: { type: string }
      hosts: { type: integer, description: How many its last view listed. }
      consumers: { type: integer }
      rules: { type: array, items: { $ref: 'scheduling.yaml#/schemas/Rule' } }
  SourceList:
    type: object
    required: [sources, next, now]
    properties:
      sources: { type: array, items: { $ref: '#/schemas/Source' } }
      next: { $ref: 'common.yaml#/schemas/OptionalText' }
      now: { $ref: 'common.yaml#/schemas/Time', description: "By the database's clock, which is the one for `as_of`." }
