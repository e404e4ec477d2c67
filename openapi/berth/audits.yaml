paths:
  Audits:
    post:
      operationId: createAudit
      tags: [Audits]
      summary: Audit the ledger
      description: It changes no allocation. Without owners, orphans are not checked.
      requestBody:
        required: true
        x-max-bytes: 134217728
        content: { application/json: { schema: { $ref: '#/schemas/AuditRequest' } } }
      responses:
        '201':
          description: The audit and its findings.
          content: { application/json: { schema: { $ref: '#/schemas/Audit' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    get:
      operationId: listAudits
      tags: [Audits]
      summary: 'List audits, newest first'
      parameters:
        - $ref: 'common.yaml#/parameters/Limit'
        - name: marker
          in: query
          description: The `next` of the last page.
          schema: { type: string, pattern: '^[1-9][0-9]{0,14}$' }
      responses:
        '200':
          description: A page of audits, without their findings.
          content: { application/json: { schema: { $ref: '#/schemas/AuditList' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Audit:
    parameters:
      - $ref: 'common.yaml#/parameters/AuditId'
    get:
      operationId: getAudit
      tags: [Audits]
      summary: Show an audit
      responses:
        '200':
          description: The audit and its findings.
          content: { application/json: { schema: { $ref: '#/schemas/Audit' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Repair:
    parameters:
      - $ref: 'common.yaml#/parameters/AuditId'
    post:
      operationId: repairAudit
      tags: [Audits]
      summary: Carry out an audit's actions
      description: A consumer that changed after the audit read it is skipped. An incomplete view, or more deletions than the cap, is 409 `berth.repair_stopped`.
      requestBody:
        content: { application/json: { schema: { $ref: '#/schemas/RepairRequest' } } }
      responses:
        '200':
          description: The audit, with an outcome for each action.
          content: { application/json: { schema: { $ref: '#/schemas/Audit' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Undo:
    parameters:
      - $ref: 'common.yaml#/parameters/AuditId'
    post:
      operationId: undoRepair
      tags: [Audits]
      summary: Put back what a repair removed
      description: What no longer fits is `not_restored`, with the reason. It may be tried again.
      responses:
        '200':
          description: The audit, with the new outcomes.
          content: { application/json: { schema: { $ref: '#/schemas/Audit' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Heal:
    post:
      operationId: heal
      tags: [Audits]
      summary: Create the allocations of running owners that have none
      requestBody:
        required: true
        x-max-bytes: 134217728
        content: { application/json: { schema: { $ref: '#/schemas/HealRequest' } } }
      responses:
        '200':
          description: A result for each owner that had no allocation.
          content: { application/json: { schema: { $ref: '#/schemas/HealResults' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

schemas:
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
        uuid: { $ref: 'common.yaml#/schemas/Uuid' }
        host: { type: string, maxLength: 255, description: "A provider's UUID, name, or first DNS label." }
        in_transition: { type: boolean, description: 'Being built, moved or shelved: it may hold anything or nothing.' }
        left_hosts:
          $ref: 'common.yaml#/schemas/Uuids'
          description: If given, only its shares on these hosts may be trimmed.
        project_id: { $ref: 'common.yaml#/schemas/ExternalId' }
        user_id: { $ref: 'common.yaml#/schemas/ExternalId' }
        consumer_type: { $ref: 'common.yaml#/schemas/ConsumerType' }
        resources: { $ref: 'common.yaml#/schemas/Amounts' }
        unknown_needs: { type: string, maxLength: 500, description: Why heal must skip it. }
  AuditRequest:
    type: object
    additionalProperties: false
    dependentRequired: { owners: [owners_as_of] }
    properties:
      owners: { $ref: '#/schemas/Owners' }
      owners_as_of:
        $ref: 'common.yaml#/schemas/Time'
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
            uuid: { $ref: 'common.yaml#/schemas/Uuid' }
            held_for:
              $ref: 'common.yaml#/schemas/Uuid'
              description: An owner that must have its own allocation on its host before this one may go.
      known_hosts:
        $ref: 'common.yaml#/schemas/Uuids'
        description: If given, nothing on any other host is removed.
      known_types:
        type: array
        description: If given, consumers of other types are not judged.
        maxItems: 100
        items: { $ref: 'common.yaml#/schemas/ConsumerType' }
      incomplete:
        type: array
        description: Reasons to doubt the view. With any, owners are not compared and nothing can be repaired.
        maxItems: 100
        items: { type: string, maxLength: 2000 }
      resource_provider: { type: string, minLength: 1, description: Only this provider and its descendants. }
      project_id: { $ref: 'common.yaml#/schemas/ExternalId' }
      consumer_type: { $ref: 'common.yaml#/schemas/ConsumerType' }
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
      created_at: { $ref: 'common.yaml#/schemas/Time' }
      actor: { type: string }
      repaired_at: { $ref: 'common.yaml#/schemas/OptionalTime' }
      undone_at: { $ref: 'common.yaml#/schemas/OptionalTime' }
      scope:
        type: object
        properties:
          resource_provider: { $ref: 'common.yaml#/schemas/OptionalUuid' }
          project_id: { $ref: 'common.yaml#/schemas/OptionalText' }
          consumer_type: { $ref: 'common.yaml#/schemas/OptionalText' }
      owners_checked: { type: boolean }
      owners_as_of: { $ref: 'common.yaml#/schemas/OptionalTime' }
      min_age_seconds: { type: number }
      incomplete: { $ref: 'common.yaml#/schemas/Texts' }
      counts:
        type: object
        properties:
          consumers: { type: integer, description: In the whole ledger. }
          in_scope: { type: integer }
          too_young: { type: integer }
          other_type: { type: integer, description: Of a type outside known_types. }
          owners: { type: integer }
      findings_by_kind: { type: object, additionalProperties: { type: integer } }
      notes: { $ref: 'common.yaml#/schemas/Texts' }
  Audit:
    type: object
    required: [id, findings]
    additionalProperties: false
    properties:
      <<: *audit-fields
      findings: { type: array, items: { $ref: '#/schemas/Finding' } }
  Finding:
    type: object
    required: [kind, consumer, provider, provider_name, action, detail, next_step, outcome, reason]
    additionalProperties: false
    properties:
      kind:
        type: string
        description: |
          `orphan`, `leftover`, `missing_allocation`, `wrong_host`, `over_capacity`, `unit_violation`,
          `counter_drift` or `rule_breach`. More may be added.
      consumer: { $ref: 'common.yaml#/schemas/OptionalUuid' }
      provider: { $ref: 'common.yaml#/schemas/OptionalUuid' }
      provider_name: { $ref: 'common.yaml#/schemas/OptionalText' }
      action: { type: string, enum: [delete, trim, recount, none] }
      detail: { type: string }
      next_step: { type: string }
      allocations: { $ref: 'common.yaml#/schemas/Holdings' }
      resource_class: { type: string }
      rule: { type: string }
      figures: { type: object, additionalProperties: { type: integer } }
      outcome: { type: [string, 'null'], enum: [repaired, skipped, restored, not_restored, null] }
      reason: { type: [string, 'null'], description: Why it was skipped or not restored. }
  AuditList:
    type: object
    required: [audits, next]
    properties:
      audits: { type: array, items: { $ref: '#/schemas/AuditSummary' } }
      next: { $ref: 'common.yaml#/schemas/OptionalText' }

  HealRequest:
    type: object
    required: [owners, owners_as_of]
    additionalProperties: false
    properties:
      owners: { $ref: '#/schemas/Owners' }
      owners_as_of:
        $ref: 'common.yaml#/schemas/Time'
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
            consumer: { $ref: 'common.yaml#/schemas/Uuid' }
            host: { $ref: 'common.yaml#/schemas/OptionalText' }
            outcome: { type: string, enum: [created, would_create, skipped] }
            reason: { $ref: 'common.yaml#/schemas/OptionalText' }
            allocations: { $ref: 'common.yaml#/schemas/Holdings', type: [object, 'null'] }
