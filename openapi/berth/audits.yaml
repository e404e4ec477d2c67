paths:
  Audits:
    post:
      operationId: createAudit
      x-access-rule: berth:audits:create
      tags: [Audits]
      x-ignores-unknown-query: true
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
      x-access-rule: berth:audits:list
      tags: [Audits]
      summary: 'List audits, newest first'
      parameters:
        - $ref: 'common.yaml#/parameters/Limit'
        - $ref: 'common.yaml#/parameters/IdMarker'
        - name: covers
          in: query
          description: Only audits of the whole `ledger`, or only those of them that judged consumers against `owners`.
          schema: { $ref: '#/schemas/Coverage' }
      responses:
        '200':
          description: A page of audits, without their findings.
          content: { application/json: { schema: { $ref: '#/schemas/AuditList' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Audit:
    parameters:
      - $ref: 'common.yaml#/parameters/Id'
    get:
      operationId: getAudit
      x-access-rule: berth:audits:show
      tags: [Audits]
      x-ignores-unknown-query: true
      summary: Show an audit
      responses:
        '200':
          description: The audit and its findings.
          content: { application/json: { schema: { $ref: '#/schemas/Audit' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Repair:
    parameters:
      - $ref: 'common.yaml#/parameters/Id'
    post:
      operationId: repairAudit
      x-access-rule: berth:audits:repair
      tags: [Audits]
      x-ignores-unknown-query: true
      summary: Carry out an audit's actions
      description: |
        A consumer that changed after the audit read it is skipped. A repair that meets one of the `guards` is 409
        `berth.repair_stopped`. Its dry run is 200, lists those guards, and gives no outcomes.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      requestBody:
        content: { application/json: { schema: { $ref: '#/schemas/RepairRequest' } } }
      responses:
        '200':
          description: The audit, with an outcome for each action.
          content: { application/json: { schema: { $ref: '#/schemas/Audit' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Undo:
    parameters:
      - $ref: 'common.yaml#/parameters/Id'
    post:
      operationId: undoRepair
      x-access-rule: berth:audits:undo
      tags: [Audits]
      x-ignores-unknown-query: true
      summary: Put back what a repair removed
      description: |
        It restores whatever fits, or leaves an inventory no fuller than before the repair. The rest is `not_restored`,
        with the reason, and may be tried again.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      requestBody:
        content: { application/json: { schema: { $ref: '#/schemas/UndoRequest' } } }
      responses:
        '200':
          description: The audit, with the new outcomes.
          content: { application/json: { schema: { $ref: '#/schemas/Undone' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Heal:
    post:
      operationId: heal
      x-access-rule: berth:heal
      tags: [Audits]
      x-ignores-unknown-query: true
      summary: Create the allocations of running owners that have none, and mend wrong ones
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      requestBody:
        required: true
        x-max-bytes: 134217728
        content: { application/json: { schema: { $ref: '#/schemas/HealRequest' } } }
      responses:
        '200':
          description: A result for each owner that had no allocation and, in a mend, for each that had a wrong one.
          content: { application/json: { schema: { $ref: '#/schemas/HealResults' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

schemas:
  Coverage: { type: string, enum: [ledger, owners] }
  Owners:
    type: array
    description: Each is a UUID, or an object that says more.
    minItems: 1
    maxItems: 2000000
    items: { $ref: '#/schemas/Owner', type: [string, object], format: uuid }
  Owner:
    type: object
    description: Something that exists, and so may hold allocations under its UUID.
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
      may_be_cut:
        type: string
        enum: [host, resources, state]
        description: Its file ended in this part of it, with no line break. Nothing is trimmed or mended on a cut value.
  OwnersSources:
    type: array
    description: Where the owners came from. It is kept with the audit.
    maxItems: 10000
    items: { $ref: '#/schemas/OwnersSource' }
  OwnersSource:
    type: object
    required: [kind, name, owners]
    additionalProperties: false
    properties:
      kind: { type: string, enum: [file, nova] }
      name: { type: string, minLength: 1, maxLength: 4096 }
      owners: { type: integer, minimum: 0, maximum: 2000000 }
      listed_at: { $ref: 'common.yaml#/schemas/Time' }
      sha256: { type: string, pattern: '^[0-9a-f]{64}$', description: Of the file's bytes. }
  AuditRequest:
    type: object
    additionalProperties: false
    dependentRequired: { owners: [owners_as_of] }
    properties:
      owners: { $ref: '#/schemas/Owners' }
      owners_as_of:
        $ref: 'common.yaml#/schemas/Time'
        description: When the owners were listed. A time in the future counts as now.
      owners_sources: { $ref: '#/schemas/OwnersSources' }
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
      standing:
        type: boolean
        description: |
          It is one of a series, and need not last. Of such audits the newest 20 are kept, and the last of each coverage,
          and any whose repair has begun.
  RepairRequest:
    type: object
    additionalProperties: false
    properties:
      max_deletions:
        type: integer
        minimum: 0
        description: The cap on deletes and trims. It replaces the guards `cap`, `share_deleted` and `unknown_owners`.
  UndoRequest:
    type: object
    additionalProperties: false
    properties:
      force: { type: boolean, default: false, description: Restore past capacity too. }
  AuditSummary:
    type: object
    required:
      [
        id,
        created_at,
        actor,
        repaired_at,
        undone_at,
        scope,
        owners_checked,
        owners_as_of,
        min_age_seconds,
        incomplete,
        counts,
        findings_by_kind,
        notes,
      ]
    additionalProperties: false
    properties: &audit-fields
      id: { type: integer }
      created_at: { $ref: 'common.yaml#/schemas/Time' }
      actor: { type: string }
      repaired_at: { $ref: 'common.yaml#/schemas/OptionalTime' }
      undone_at: { $ref: 'common.yaml#/schemas/OptionalTime' }
      mend: { type: boolean, description: True for the record of a mend. }
      standing: { type: boolean, description: 'True for one of a series, which later ones replace.' }
      source: { type: string, description: Set for the record of what a sync of this source removed. }
      scope:
        type: object
        required: [resource_provider, project_id, consumer_type]
        properties:
          resource_provider: { $ref: 'common.yaml#/schemas/OptionalUuid' }
          project_id: { $ref: 'common.yaml#/schemas/OptionalText' }
          consumer_type: { $ref: 'common.yaml#/schemas/OptionalText' }
      owners_checked: { type: boolean }
      owners_as_of: { $ref: 'common.yaml#/schemas/OptionalTime' }
      owners_sources: { $ref: '#/schemas/OwnersSources' }
      owners_sha256:
        $ref: 'common.yaml#/schemas/OptionalText'
        description: Of the owners' UUIDs in lower case, one a line, in the order given.
      owners_confirmed:
        type: boolean
        description: It had `confirmed_gone` and no file among its sources, so only the cap limits its repair.
      min_age_seconds: { type: number }
      incomplete: { $ref: 'common.yaml#/schemas/Texts' }
      counts:
        type: object
        required: [consumers, in_scope, too_young, other_type, judged, owners]
        properties:
          consumers: { type: integer, description: In the whole ledger. }
          in_scope: { type: integer }
          too_young: { type: integer }
          other_type: { type: integer, description: Of a type outside known_types. }
          judged: { type: integer, description: 'Compared with the owners. With none, no orphan can be found.' }
          owners: { type: integer }
          unknown_owners: { type: integer, description: Owners that have no consumer. }
      findings_by_kind: { type: object, additionalProperties: { type: integer } }
      notes: { $ref: 'common.yaml#/schemas/Texts' }
  Audit:
    type: object
    required:
      [
        id,
        created_at,
        actor,
        repaired_at,
        undone_at,
        scope,
        owners_checked,
        owners_as_of,
        min_age_seconds,
        incomplete,
        counts,
        findings_by_kind,
        notes,
        findings,
        guards,
      ]
    additionalProperties: false
    properties: &whole-audit-fields
      <<: *audit-fields
      dry_run: { type: boolean }
      findings: { type: array, items: { $ref: '#/schemas/Finding' } }
      guards:
        type: array
        description: What would stop its repair.
        items:
          type: object
          required: [guard, detail]
          additionalProperties: false
          properties:
            guard:
              type: string
              enum: [incomplete, cap, share_deleted, unknown_owners]
              description: |
                `incomplete`: the view of owners is. `cap`: more deletes and trims than 5% of all consumers, and 50.
                `share_deleted`: more than 5 deletes, and over a quarter of the consumers judged. `unknown_owners`:
                most owners have no consumer.
            detail: { type: string }
  Undone:
    type: object
    required:
      [
        id,
        created_at,
        actor,
        repaired_at,
        undone_at,
        scope,
        owners_checked,
        owners_as_of,
        min_age_seconds,
        incomplete,
        counts,
        findings_by_kind,
        notes,
        findings,
        guards,
        breaches,
      ]
    additionalProperties: false
    properties:
      <<: *whole-audit-fields
      breaches:
        type: array
        items: { $ref: 'scheduling.yaml#/schemas/Breach' }
        description: The breaches of rules that the undo brings about. The first 10,000, strict rules first.
  FindingKind:
    oneOf: [{ $ref: '#/schemas/OwnerFindingKind' }, { $ref: '#/schemas/LedgerFindingKind' }]
  OwnerFindingKind:
    type: string
    description: Only a comparison with owners can find these. They are reported first, in this order.
    enum: [orphan, leftover, missing_allocation, wrong_host, wrong_resources]
  LedgerFindingKind:
    type: string
    enum: [over_capacity, unit_violation, counter_drift, rule_breach, over_quota]
  Finding:
    type: object
    required: [kind, consumer, provider, provider_name, action, detail, next_step, outcome, reason]
    additionalProperties: false
    properties:
      kind: { $ref: '#/schemas/FindingKind' }
      consumer: { $ref: 'common.yaml#/schemas/OptionalUuid' }
      consumer_name: { type: string, description: 'Its `name` label, if it had one.' }
      provider: { $ref: 'common.yaml#/schemas/OptionalUuid' }
      provider_name: { $ref: 'common.yaml#/schemas/OptionalText' }
      action: { type: string, enum: [delete, trim, recount, mend, none] }
      detail: { type: string }
      next_step: { type: string }
      code:
        type: string
        enum: [owners_partial, no_room]
        description: |
          `owners_partial`: it has no action, because `owners_complete` was false. `no_room`: it was not restored, but
          `force` would restore it.
      allocations:
        $ref: 'common.yaml#/schemas/Holdings'
        description: For a delete or a trim, what would be removed. For a mend, all that the consumer is to hold.
      resource_class: { type: string }
      rule: { type: string }
      project_id: { type: string }
      figures: { type: object, additionalProperties: { type: integer } }
      outcome:
        type: [string, 'null']
        enum: [repaired, skipped, restored, not_restored, would_repair, would_restore, null]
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
        description: An owner whose allocation was released or changed after this time is skipped.
      owners_sources: { $ref: '#/schemas/OwnersSources' }
      mend:
        type: boolean
        default: false
        description: Also correct the host and the amounts of an allocation, for the classes that its owner lists.
      dry_run: { type: boolean, default: false }
  HealResults:
    type: object
    required: [dry_run, audit_id, results]
    properties:
      dry_run: { type: boolean }
      audit_id: { type: [integer, 'null'], description: 'The audit that records a mend, and can undo it.' }
      results:
        type: array
        items: { $ref: '#/schemas/HealResult' }
  HealResult:
    type: object
    required: [consumer, host, outcome, reason, allocations]
    additionalProperties: false
    properties:
      consumer: { $ref: 'common.yaml#/schemas/Uuid' }
      host: { $ref: 'common.yaml#/schemas/OptionalText' }
      outcome: { type: string, enum: [created, would_create, mended, would_mend, skipped] }
      detail: { type: string, description: What was wrong with the allocation that it had. }
      reason: { $ref: 'common.yaml#/schemas/OptionalText' }
      allocations: { $ref: 'common.yaml#/schemas/OptionalHoldings' }
