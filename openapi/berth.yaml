openapi: 3.1.0
info:
  title: Berth API
  version: '1'
  description: |
    Berth's own routes. They share Placement's authentication and error document, take no microversion, and have
    error codes that start with `berth.`.

    A host is a root provider with its whole tree. A provider may be named by its name or its UUID. A list gives
    `next`, which is the `marker` for the following page, or null on the last.
servers:
  - url: /
security:
  - token: []
  - bearer: []
tags:
  - { name: Hosts, description: Root providers with their trees. }
  - { name: Consumers, description: Who holds what. }
  - { name: Reports, description: 'Usage, explanations and history.' }
  - { name: Audits, description: 'Findings, their repair, and its reversal.' }
  - { name: Access, description: "The caller's rights, and Berth's own API tokens." }

paths:
  /berth/v1/hosts:
    get:
      operationId: listHosts
      tags: [Hosts]
      summary: List hosts by name
      parameters:
        - $ref: '#/components/parameters/Limit'
        - name: marker
          in: query
          description: The `next` of the last page.
          schema: { type: string }
      responses:
        '200':
          description: A page of hosts.
          content: { application/json: { schema: { $ref: '#/components/schemas/HostList' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/hosts/{host}:
    parameters:
      - $ref: '#/components/parameters/Host'
    get:
      operationId: getHost
      tags: [Hosts]
      summary: Show the host that a provider belongs to
      responses:
        '200':
          description: The host and its providers.
          content: { application/json: { schema: { $ref: '#/components/schemas/HostDetail' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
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
          content: { application/json: { schema: { $ref: '#/components/schemas/Retirement' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/consumers:
    get:
      operationId: listConsumers
      tags: [Consumers]
      summary: List consumers by UUID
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
          schema: { $ref: '#/components/schemas/ConsumerType' }
        - $ref: '#/components/parameters/Limit'
        - name: marker
          in: query
          description: The `next` of the last page.
          schema: { $ref: '#/components/schemas/Uuid' }
      responses:
        '200':
          description: A page of consumers.
          content: { application/json: { schema: { $ref: '#/components/schemas/ConsumerList' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/consumers/{uuid}:
    parameters:
      - $ref: '#/components/parameters/Consumer'
    get:
      operationId: getConsumer
      tags: [Consumers]
      summary: Show a consumer
      responses:
        '200':
          description: The consumer.
          content: { application/json: { schema: { $ref: '#/components/schemas/Consumer' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/usage:
    get:
      operationId: getUsage
      tags: [Reports]
      summary: Show capacity and use at one moment
      parameters:
        - name: group_by
          in: query
          description: The default is class.
          schema: { $ref: '#/components/schemas/Grouping' }
      responses:
        '200':
          description: A row for each class in each group.
          content: { application/json: { schema: { $ref: '#/components/schemas/Usage' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/explain:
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
          schema: { $ref: 'placement.yaml#/components/schemas/CandidatesQuery' }
      responses:
        '200':
          description: The hosts removed by each constraint, and the nearest misses.
          content: { application/json: { schema: { $ref: '#/components/schemas/Explanation' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/events:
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
          schema: { $ref: '#/components/schemas/Uuid' }
        - $ref: '#/components/parameters/Limit'
      responses:
        '200':
          description: A page of events, oldest first.
          content: { application/json: { schema: { $ref: '#/components/schemas/EventPage' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/audits:
    post:
      operationId: createAudit
      tags: [Audits]
      summary: Audit the ledger
      description: It changes no allocation. Without owners, orphans are not checked.
      requestBody:
        required: true
        x-max-bytes: 134217728
        content: { application/json: { schema: { $ref: '#/components/schemas/AuditRequest' } } }
      responses:
        '201':
          description: The audit and its findings.
          content: { application/json: { schema: { $ref: '#/components/schemas/Audit' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    get:
      operationId: listAudits
      tags: [Audits]
      summary: 'List audits, newest first'
      parameters:
        - $ref: '#/components/parameters/Limit'
        - name: marker
          in: query
          description: The `next` of the last page.
          schema: { type: string, pattern: '^[1-9][0-9]{0,14}$' }
      responses:
        '200':
          description: A page of audits, without their findings.
          content: { application/json: { schema: { $ref: '#/components/schemas/AuditList' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/audits/{id}:
    parameters:
      - $ref: '#/components/parameters/AuditId'
    get:
      operationId: getAudit
      tags: [Audits]
      summary: Show an audit
      responses:
        '200':
          description: The audit and its findings.
          content: { application/json: { schema: { $ref: '#/components/schemas/Audit' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/audits/{id}/repair:
    parameters:
      - $ref: '#/components/parameters/AuditId'
    post:
      operationId: repairAudit
      tags: [Audits]
      summary: Carry out an audit's actions
      description: A consumer that changed after the audit read it is skipped. An incomplete view, or more deletions than the cap, is 409 `berth.repair_stopped`.
      requestBody:
        content: { application/json: { schema: { $ref: '#/components/schemas/RepairRequest' } } }
      responses:
        '200':
          description: The audit, with an outcome for each action.
          content: { application/json: { schema: { $ref: '#/components/schemas/Audit' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/audits/{id}/undo:
    parameters:
      - $ref: '#/components/parameters/AuditId'
    post:
      operationId: undoRepair
      tags: [Audits]
      summary: Put back what a repair removed
      description: What no longer fits is `not_restored`, with the reason. It may be tried again.
      responses:
        '200':
          description: The audit, with the new outcomes.
          content: { application/json: { schema: { $ref: '#/components/schemas/Audit' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/heal:
    post:
      operationId: heal
      tags: [Audits]
      summary: Create the allocations of running owners that have none
      requestBody:
        required: true
        x-max-bytes: 134217728
        content: { application/json: { schema: { $ref: '#/components/schemas/HealRequest' } } }
      responses:
        '200':
          description: A result for each owner that had no allocation.
          content: { application/json: { schema: { $ref: '#/components/schemas/HealResults' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/whoami:
    get:
      operationId: whoami
      tags: [Access]
      summary: Show the caller's roles and rights
      responses:
        '200':
          description: The caller.
          content: { application/json: { schema: { $ref: '#/components/schemas/Identity' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/tokens:
    post:
      operationId: createToken
      tags: [Access]
      summary: Make an API token
      description: It is 409 `berth.token_exists` if the name is taken, and 409 `berth.tokens_not_in_use` unless the server runs with `--auth tokens`.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/components/schemas/TokenRequest' } } }
      responses:
        '201':
          description: The token with its secret, which is never shown again.
          content: { application/json: { schema: { $ref: '#/components/schemas/IssuedToken' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    get:
      operationId: listTokens
      tags: [Access]
      summary: List API tokens by name
      parameters:
        - $ref: '#/components/parameters/Limit'
        - name: marker
          in: query
          description: The `next` of the last page.
          schema: { type: string }
      responses:
        '200':
          description: A page of tokens, expired ones included.
          content: { application/json: { schema: { $ref: '#/components/schemas/TokenList' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /berth/v1/tokens/{name}:
    parameters:
      - $ref: '#/components/parameters/TokenName'
    delete:
      operationId: revokeToken
      tags: [Access]
      summary: Revoke an API token
      description: Every replica refuses it from then on, and its name is free again.
      responses:
        '200':
          description: The token as it was.
          content: { application/json: { schema: { $ref: '#/components/schemas/Token' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

components:
  securitySchemes:
    token: { type: apiKey, in: header, name: X-Auth-Token }
    bearer: { type: http, scheme: bearer }

  parameters:
    Host: { name: host, in: path, required: true, schema: { type: string } }
    Consumer: { name: uuid, in: path, required: true, schema: { type: string } }
    AuditId: { name: id, in: path, required: true, schema: { type: string } }
    TokenName: { name: name, in: path, required: true, schema: { type: string } }
    Limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 10000, default: 1000 } }

  responses:
    Refusal: { $ref: 'placement.yaml#/components/responses/Refusal' }

  schemas:
    Uuid: { type: string, format: uuid }
    OptionalUuid: { type: [string, 'null'], format: uuid }
    Uuids: { type: array, items: { $ref: '#/components/schemas/Uuid' } }
    Time: { type: string, format: date-time }
    OptionalTime: { type: [string, 'null'], format: date-time }
    OptionalText: { type: [string, 'null'] }
    Texts: { type: array, items: { type: string } }
    ExternalId: { type: string, minLength: 1, maxLength: 255 }
    ConsumerType:
      type: string
      maxLength: 255
      pattern: '^([A-Z0-9_]+|unknown)$'
      description: '`unknown` stands for consumers without a type.'
    Amounts: { $ref: 'placement.yaml#/components/schemas/Amounts' }
    Holdings:
      type: object
      description: Amounts by provider UUID.
      additionalProperties: { $ref: '#/components/schemas/Amounts' }
    Named:
      type: object
      required: [uuid, name]
      properties:
        uuid: { $ref: '#/components/schemas/Uuid' }
        name: { type: string }
    Figures:
      type: object
      description: Free is summed by inventory, and is never below zero.
      required: [capacity, used, free]
      properties:
        capacity: { type: integer }
        used: { type: integer }
        free: { type: integer }

    Host:
      type: object
      required: [uuid, name, provider_count, resources]
      additionalProperties: false
      properties: &host-fields
        uuid: { $ref: '#/components/schemas/Uuid' }
        name: { type: string }
        provider_count: { type: integer }
        resources:
          type: object
          description: By class, children included.
          additionalProperties: { $ref: '#/components/schemas/Figures' }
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
              uuid: { $ref: '#/components/schemas/Uuid' }
              name: { type: string }
              parent_uuid: { $ref: '#/components/schemas/OptionalUuid' }
              generation: { type: integer }
              inventories:
                type: object
                description: By class, each with Placement's inventory fields too.
                additionalProperties: { $ref: '#/components/schemas/Figures' }
              traits: { $ref: '#/components/schemas/Texts' }
              aggregates: { $ref: '#/components/schemas/Uuids' }
    HostList:
      type: object
      required: [hosts, next]
      properties:
        hosts: { type: array, items: { $ref: '#/components/schemas/Host' } }
        next: { $ref: '#/components/schemas/OptionalText' }
    Retirement:
      type: object
      required: [dry_run, providers]
      properties:
        dry_run: { type: boolean }
        providers: { type: array, items: { $ref: '#/components/schemas/Named' } }

    Consumer:
      type: object
      required: [uuid, project_id, user_id, consumer_type, generation, created_at, updated_at, hosts, allocations]
      additionalProperties: false
      properties:
        uuid: { $ref: '#/components/schemas/Uuid' }
        project_id: { type: string }
        user_id: { type: string }
        consumer_type: { $ref: '#/components/schemas/OptionalText' }
        generation: { type: integer }
        created_at: { $ref: '#/components/schemas/Time' }
        updated_at: { $ref: '#/components/schemas/Time' }
        hosts:
          type: array
          description: The roots of its non-sharing providers.
          items: { $ref: '#/components/schemas/Named' }
        allocations:
          type: object
          description: By provider UUID.
          additionalProperties:
            type: object
            required: [name, resources]
            properties:
              name: { type: string }
              resources: { $ref: '#/components/schemas/Amounts' }
    ConsumerList:
      type: object
      required: [consumers, next]
      properties:
        consumers: { type: array, items: { $ref: '#/components/schemas/Consumer' } }
        next: { $ref: '#/components/schemas/OptionalText' }

    Grouping: { type: string, enum: [class, host, project, aggregate] }
    Usage:
      type: object
      required: [group_by, usage]
      properties:
        group_by: { $ref: '#/components/schemas/Grouping' }
        usage:
          type: array
          items:
            type: object
            required: [group, resource_class, capacity, used, free]
            additionalProperties: false
            properties:
              group: { type: string, description: "The class, the host's name, the project or the aggregate." }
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
              host: { $ref: '#/components/schemas/Named' }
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
                      $ref: '#/components/schemas/Named'
                      type: [object, 'null']
                      description: Null when the figures are sums over several groups.
                    unit_rules:
                      { type: [string, 'null'], description: 'Set when there is room, but not in this amount.' }
        notes: { $ref: '#/components/schemas/Texts' }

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
            required: [id, at, kind, actor, request_id, consumer, providers, before, after]
            additionalProperties: false
            properties:
              id: { type: integer }
              at: { $ref: '#/components/schemas/Time' }
              kind:
                type: string
                description: |
                  `consumer.created`, `.updated` or `.deleted`; `provider.created`, `.updated`, `.deleted`,
                  `.inventories`, `.traits`, `.aggregates` or `.recounted`; `trait.created` or `.deleted`;
                  `resource_class.created`, `.renamed` or `.deleted`; `token.created` or `.revoked`;
                  `fleet.reloaded`. More may be added.
              actor: { type: string }
              request_id: { $ref: '#/components/schemas/OptionalText' }
              consumer: { $ref: '#/components/schemas/OptionalUuid' }
              providers:
                type: array
                items:
                  type: object
                  required: [uuid, name]
                  properties:
                    uuid: { $ref: '#/components/schemas/Uuid' }
                    name: { type: [string, 'null'], description: Null once it is deleted. }
              before: { description: 'What changed, as it was. Null for something new.' }
              after: { description: 'What changed, as it became. Null for something deleted.' }

    Owners:
      type: array
      description: Each is a UUID, or an object that says more.
      minItems: 1
      maxItems: 2000000
      items:
        type: [string, object]
        format: uuid
        required: [uuid]
        additionalProperties: false
        properties:
          uuid: { $ref: '#/components/schemas/Uuid' }
          host: { type: string, maxLength: 255, description: "A provider's UUID, name, or first DNS label." }
          in_transition:
            { type: boolean, description: 'Being built, moved or shelved: it may hold anything or nothing.' }
          left_hosts:
            $ref: '#/components/schemas/Uuids'
            description: If given, only its shares on these hosts may be trimmed.
          project_id: { $ref: '#/components/schemas/ExternalId' }
          user_id: { $ref: '#/components/schemas/ExternalId' }
          consumer_type: { $ref: '#/components/schemas/ConsumerType' }
          resources: { $ref: '#/components/schemas/Amounts' }
          unknown_needs: { type: string, maxLength: 500, description: Why heal must skip it. }
    AuditRequest:
      type: object
      additionalProperties: false
      dependentRequired: { owners: [owners_as_of] }
      properties:
        owners: { $ref: '#/components/schemas/Owners' }
        owners_as_of:
          $ref: '#/components/schemas/Time'
          description: When the owners were listed. A time in the future counts as now.
        min_age_seconds:
          type: number
          minimum: 0
          maximum: 3153600000
          default: 3600
          description: A consumer is judged only if its last change is at least this long before owners_as_of.
        owners_complete:
          type: boolean
          default: true
          description: False if the list may leave owners out. Nothing is then removed on its word.
        confirmed_gone:
          type: array
          description: If given, no other consumer is removed as an orphan.
          items:
            type: object
            required: [uuid]
            additionalProperties: false
            properties:
              uuid: { $ref: '#/components/schemas/Uuid' }
              held_for:
                $ref: '#/components/schemas/Uuid'
                description: An owner that must have its own allocation on its host before this one may go.
        known_hosts:
          $ref: '#/components/schemas/Uuids'
          description: If given, nothing on any other host is removed.
        known_types:
          type: array
          description: If given, consumers of other types are not judged.
          maxItems: 100
          items: { $ref: '#/components/schemas/ConsumerType' }
        incomplete:
          type: array
          description: Reasons to doubt the view. With any, owners are not compared and nothing can be repaired.
          maxItems: 100
          items: { type: string, maxLength: 2000 }
        resource_provider: { type: string, minLength: 1, description: Only this provider and its descendants. }
        project_id: { $ref: '#/components/schemas/ExternalId' }
        consumer_type: { $ref: '#/components/schemas/ConsumerType' }
    RepairRequest:
      type: object
      additionalProperties: false
      properties:
        max_deletions:
          type: integer
          minimum: 0
          description: The cap on deletes and trims. The default is 5% of all consumers, and at least 50.
    AuditSummary:
      type: object
      required: [id, created_at, actor, scope, owners_checked, incomplete, counts, findings_by_kind, notes]
      additionalProperties: false
      properties: &audit-fields
        id: { type: integer }
        created_at: { $ref: '#/components/schemas/Time' }
        actor: { type: string }
        repaired_at: { $ref: '#/components/schemas/OptionalTime' }
        undone_at: { $ref: '#/components/schemas/OptionalTime' }
        scope:
          type: object
          properties:
            resource_provider: { $ref: '#/components/schemas/OptionalUuid' }
            project_id: { $ref: '#/components/schemas/OptionalText' }
            consumer_type: { $ref: '#/components/schemas/OptionalText' }
        owners_checked: { type: boolean }
        owners_as_of: { $ref: '#/components/schemas/OptionalTime' }
        min_age_seconds: { type: number }
        incomplete: { $ref: '#/components/schemas/Texts' }
        counts:
          type: object
          properties:
            consumers: { type: integer, description: In the whole ledger. }
            in_scope: { type: integer }
            too_young: { type: integer }
            other_type: { type: integer, description: Of a type outside known_types. }
            owners: { type: integer }
        findings_by_kind: { type: object, additionalProperties: { type: integer } }
        notes: { $ref: '#/components/schemas/Texts' }
    Audit:
      type: object
      required: [id, findings]
      additionalProperties: false
      properties:
        <<: *audit-fields
        findings: { type: array, items: { $ref: '#/components/schemas/Finding' } }
    Finding:
      type: object
      required: [kind, consumer, provider, provider_name, action, detail, next_step, outcome, reason]
      additionalProperties: false
      properties:
        kind:
          type: string
          description: |
            `orphan`, `leftover`, `missing_allocation`, `wrong_host`, `over_capacity`, `unit_violation` or
            `counter_drift`. More may be added.
        consumer: { $ref: '#/components/schemas/OptionalUuid' }
        provider: { $ref: '#/components/schemas/OptionalUuid' }
        provider_name: { $ref: '#/components/schemas/OptionalText' }
        action: { type: string, enum: [delete, trim, recount, none] }
        detail: { type: string }
        next_step: { type: string }
        allocations: { $ref: '#/components/schemas/Holdings' }
        resource_class: { type: string }
        figures: { type: object, additionalProperties: { type: integer } }
        outcome: { type: [string, 'null'], enum: [repaired, skipped, restored, not_restored, null] }
        reason: { type: [string, 'null'], description: Why it was skipped or not restored. }
    AuditList:
      type: object
      required: [audits, next]
      properties:
        audits: { type: array, items: { $ref: '#/components/schemas/AuditSummary' } }
        next: { $ref: '#/components/schemas/OptionalText' }

    HealRequest:
      type: object
      required: [owners, owners_as_of]
      additionalProperties: false
      properties:
        owners: { $ref: '#/components/schemas/Owners' }
        owners_as_of:
          $ref: '#/components/schemas/Time'
          description: An owner whose allocation was released after this time is skipped.
        dry_run: { type: boolean, default: false }
    HealResults:
      type: object
      required: [results]
      properties:
        results:
          type: array
          items:
            type: object
            required: [consumer, host, outcome, reason, allocations]
            additionalProperties: false
            properties:
              consumer: { $ref: '#/components/schemas/Uuid' }
              host: { $ref: '#/components/schemas/OptionalText' }
              outcome: { type: string, enum: [created, would_create, skipped] }
              reason: { $ref: '#/components/schemas/OptionalText' }
              allocations: { $ref: '#/components/schemas/Holdings', type: [object, 'null'] }

    Identity:
      type: object
      required: [auth, user_id, scope, project_id, roles, rules]
      additionalProperties: false
      properties:
        auth: { type: string, enum: [keystone, tokens, noauth2] }
        user_id: { type: string, description: 'For an API token, `token:` and its name.' }
        scope:
          type: string
          enum: [project, system, domain, unscoped, fleet]
          description: '`fleet` is an API token that names no project.'
        project_id: { $ref: '#/components/schemas/OptionalText' }
        roles: { $ref: '#/components/schemas/Texts' }
        rules:
          $ref: '#/components/schemas/Texts'
          description: The access rules that the caller passes, at least for its own project.
    TokenRequest:
      type: object
      required: [name, roles]
      additionalProperties: false
      properties:
        name: { type: string, maxLength: 64, pattern: '^[A-Za-z0-9][A-Za-z0-9_.@-]*$' }
        roles:
          type: array
          description: Case does not matter.
          minItems: 1
          maxItems: 32
          items: { type: string, maxLength: 64, pattern: '^[A-Za-z0-9_.:-]+$' }
        project_id: { $ref: '#/components/schemas/ExternalId' }
        expires_in_seconds:
          type: integer
          minimum: 1
          maximum: 3153600000
          description: Without it the token never expires.
    Token:
      type: object
      required: [name, roles, project_id, created_at, created_by, expires_at, expired]
      additionalProperties: false
      properties: &token-fields
        name: { type: string }
        roles: { $ref: '#/components/schemas/Texts' }
        project_id: { $ref: '#/components/schemas/OptionalText' }
        created_at: { $ref: '#/components/schemas/Time' }
        created_by: { type: string }
        expires_at: { $ref: '#/components/schemas/OptionalTime' }
        expired: { type: boolean }
    IssuedToken:
      type: object
      required: [name, roles, project_id, created_at, created_by, expires_at, expired, secret]
      additionalProperties: false
      properties:
        <<: *token-fields
        secret: { type: string, description: What to send in X-Auth-Token or as a bearer token. }
    TokenList:
      type: object
      required: [tokens, next]
      properties:
        tokens: { type: array, items: { $ref: '#/components/schemas/Token' } }
        next: { $ref: '#/components/schemas/OptionalText' }
