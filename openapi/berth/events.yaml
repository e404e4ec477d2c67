schemas:
  EventPage:
    type: object
    required: [events, next, more]
    properties:
      next: { type: string, description: 'The `after` for the following page, now or later.' }
      more: { type: boolean, description: Whether the limit cut this page short. }
      events: { type: array, items: { $ref: '#/schemas/JournalEvent' } }
  JournalEvent:
    description: '`before` is what changed, as it was, and null for something new. `after` is null for something deleted.'
    oneOf:
      - $ref: '#/schemas/ConsumerEvent'
      - $ref: '#/schemas/ProviderEvent'
      - $ref: '#/schemas/InventoriesEvent'
      - $ref: '#/schemas/RecountEvent'
      - $ref: '#/schemas/NamesEvent'
      - $ref: '#/schemas/HostStateEvent'
      - $ref: '#/schemas/HostLabelsEvent'
      - $ref: '#/schemas/ProjectEvent'
      - $ref: '#/schemas/LimitsEvent'
      - $ref: '#/schemas/PolicyEvent'
      - $ref: '#/schemas/SourceEvent'
      - $ref: '#/schemas/TemplateEvent'
      - $ref: '#/schemas/PlanEvent'
      - $ref: '#/schemas/StepEvent'
      - $ref: '#/schemas/TokenEvent'
      - $ref: '#/schemas/ReloadEvent'
  ConsumerEvent:
    <<: &event-object
      type: object
      required: [id, at, kind, actor, request_id, cause, consumer, providers, before, after]
      additionalProperties: false
    properties:
      <<: &event-fields
        id: { type: integer }
        at: { $ref: 'common.yaml#/schemas/Time' }
        actor: { type: string }
        request_id: { $ref: 'common.yaml#/schemas/OptionalText' }
        cause: { type: [string, 'null'], description: "Set when a plan's step, a sync or an expiry made the change." }
        consumer: { $ref: 'common.yaml#/schemas/OptionalUuid' }
        providers:
          type: array
          items:
            type: object
            required: [uuid, name]
            properties:
              uuid: { $ref: 'common.yaml#/schemas/Uuid' }
              name:
                type: [string, 'null']
                description: Its name now, or its last. Null only if the journal no longer has its deletion.
              deleted: { type: boolean, description: 'True once it is deleted, and absent until then.' }
      kind: { type: string, enum: [consumer.created, consumer.updated, consumer.deleted] }
      before: &consumer
        type: [object, 'null']
        required: [project_id, user_id, consumer_type, generation, allocations]
        properties:
          project_id: { type: string }
          user_id: { type: string }
          consumer_type: { $ref: 'common.yaml#/schemas/OptionalText' }
          generation: { type: integer }
          allocations: { $ref: 'common.yaml#/schemas/Holdings' }
          labels: { $ref: 'common.yaml#/schemas/Labels', description: Left out when there are none. }
      after: *consumer
  ProviderEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [provider.created, provider.updated, provider.deleted] }
      before: &provider
        type: [object, 'null']
        required: [name, parent_provider_uuid]
        properties:
          name: { type: string }
          parent_provider_uuid: { $ref: 'common.yaml#/schemas/OptionalUuid' }
          labels: { $ref: 'common.yaml#/schemas/Labels', description: This and the next are of one that is deleted. }
          inventories: { type: object, additionalProperties: { type: object, additionalProperties: { type: number } } }
      after: *provider
  InventoriesEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [provider.inventories] }
      before: &inventories
        type: [object, 'null']
        description: By class, with Placement's inventory fields.
        additionalProperties: { type: object, additionalProperties: { type: number } }
      after: *inventories
  RecountEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [provider.recounted] }
      before:
        &recount { type: [object, 'null'], description: The use of a class., additionalProperties: { type: integer } }
      after: *recount
  NamesEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind:
        {
          type: string,
          enum:
            [
              provider.traits,
              provider.aggregates,
              trait.created,
              trait.deleted,
              resource_class.created,
              resource_class.renamed,
              resource_class.deleted,
            ],
        }
      before: &names { type: [array, 'null'], items: { type: string } }
      after: *names
  HostStateEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [host.state] }
      before: &host-state
        type: [object, 'null']
        required: [state]
        properties:
          state: { $ref: 'common.yaml#/schemas/HostState' }
          reason: { type: string }
      after: *host-state
  HostLabelsEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [host.labels] }
      before: &host-labels { anyOf: [{ $ref: 'common.yaml#/schemas/Labels' }, { type: 'null' }] }
      after: *host-labels
  ProjectEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [project.labels] }
      before: &project
        type: [object, 'null']
        required: [id, labels]
        properties:
          id: { type: string }
          labels: { $ref: 'common.yaml#/schemas/Labels' }
      after: *project
  LimitsEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [project.limits] }
      before: &limits
        type: [object, 'null']
        required: [id, limits, limits_per_host]
        properties:
          id: { type: string }
          limits: { $ref: 'labels.yaml#/schemas/Limits' }
          limits_per_host: { $ref: 'labels.yaml#/schemas/Limits' }
      after: *limits
  PolicyEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [policy.updated] }
      before: &policy { anyOf: [{ $ref: 'scheduling.yaml#/schemas/Policy' }, { type: 'null' }] }
      after: *policy
  SourceEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [host.source, source.rules, source.deleted] }
      before: &source
        type: [object, 'null']
        required: [source]
        properties:
          source: { $ref: 'common.yaml#/schemas/OptionalText' }
          rules: { type: array, items: { $ref: 'scheduling.yaml#/schemas/Rule' } }
      after: *source
  TemplateEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [template.saved, template.deleted] }
      before: &template { anyOf: [{ $ref: 'fleet.yaml#/schemas/Template' }, { type: 'null' }] }
      after: *template
  PlanEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [plan.started, plan.cancelled, plan.paused, plan.resumed] }
      before: &plan
        type: [object, 'null']
        required: [plan, goal]
        properties:
          plan: { type: integer }
          goal: { $ref: 'plans.yaml#/schemas/Goal' }
      after: *plan
  StepEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [step.succeeded, step.failed] }
      before: &step
        type: [object, 'null']
        required: [step, plan, kind, note]
        properties:
          step: { type: integer }
          plan: { type: integer }
          kind: { type: string }
          note: { $ref: 'common.yaml#/schemas/OptionalText' }
      after: *step
  TokenEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [token.created, token.revoked] }
      before: &token
        type: [object, 'null']
        required: [name, roles, project_id, expires_at]
        properties:
          name: { type: string }
          roles: { $ref: 'common.yaml#/schemas/Texts' }
          project_id: { $ref: 'common.yaml#/schemas/OptionalText' }
          expires_at: { $ref: 'common.yaml#/schemas/OptionalTime' }
      after: *token
  ReloadEvent:
    <<: *event-object
    properties:
      <<: *event-fields
      kind: { type: string, enum: [fleet.reloaded] }
      before: &reload
        type: [object, 'null']
        description: For an import, its source and its counts.
        additionalProperties: { type: [string, integer] }
      after: *reload
