paths:
  Policy:
    get:
      operationId: getPolicy
      x-access-rule: berth:policy:show
      tags: [Scheduling]
      x-ignores-unknown-query: true
      summary: Show the strategy, the rules and the script
      responses:
        '200': &policy
          description: The policy.
          content: { application/json: { schema: { $ref: '#/schemas/PolicyAnswer' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    put:
      operationId: setPolicy
      x-access-rule: berth:policy:update
      tags: [Scheduling]
      summary: Replace the policy
      description: |
        It needs the current `generation`, or is 409 `berth.policy_generation_conflict`. Rules that nobody could keep
        together are 400 `berth.rules_contradict`, and a script that cannot run is 400 `berth.bad_script`. A dry run
        lists who would be in breach.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/schemas/Policy' }
            example:
              generation: 0
              rules: [{ name: split, kind: apart, select: app=db }]
      responses:
        '200': *policy
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Placements:
    post:
      operationId: place
      x-access-rule: berth:placements
      tags: [Scheduling]
      x-repeatable: true
      summary: Choose hosts and claim on them, for all the consumers or none
      description: |
        Repeating a request gives the same placement. It is 409 `berth.no_fit` if there is no room under the rules,
        `berth.script_refused` if the script says no, and `berth.consumer_exists` if a UUID was placed otherwise.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/schemas/PlacementRequest' }
            example:
              consumers:
                - uuid: 44444444-4444-4444-8444-444444444444
                  project_id: demo
                  user_id: demo
                  labels: { app: db }
                  ttl_seconds: 3600
                  request: { resources: { VCPU: 4, MEMORY_MB: 8192 } }
      responses:
        '200':
          description: A placement for each consumer, in the order asked.
          content: { application/json: { schema: { $ref: '#/schemas/Placements' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

schemas:
  Rule:
    type: object
    required: [name, kind, select]
    additionalProperties: false
    properties:
      name: { type: string, minLength: 1, maxLength: 100 }
      kind: { type: string, enum: [locate, apart, together] }
      select: { $ref: 'common.yaml#/schemas/Selector', description: Picks the consumers that it binds. }
      strict: { type: boolean, default: true }
      tiers:
        type: array
        description: For locate. Selectors of hosts, the preferred first.
        minItems: 1
        maxItems: 32
        items: { $ref: 'common.yaml#/schemas/Selector' }
      overflow:
        type: boolean
        default: true
        description: For locate. If false, a later tier opens only when no host of the earlier ones is active.
      per: { type: string, description: "For apart and together. One group for each value of this consumer's label." }
      across: { type: string, description: 'For apart and together. Hosts with one value of this label count as one.' }
      max_per_place:
        { type: integer, minimum: 1, maximum: 1000000, default: 1, description: For apart. How many may share a host. }
  Policy:
    type: object
    additionalProperties: false
    properties: &policy-fields
      generation:
        { type: integer, minimum: 0, description: It is 0 before the first write. A dry run may leave it out. }
      strategy: { type: string, enum: [spread, pack], default: spread }
      weights:
        type: object
        description: By resource class. A class that is not named weighs 1.
        maxProperties: 1000
        propertyNames: { pattern: '^[A-Z0-9_]+$' }
        additionalProperties: { type: number, minimum: 0, maximum: 1000000 }
      rules: { type: array, maxItems: 1000, items: { $ref: '#/schemas/Rule' } }
      script: { type: [string, 'null'], maxLength: 262144, description: JavaScript that defines instance_placement. }
  PolicyAnswer:
    type: object
    required: [generation, strategy, weights, rules, script]
    additionalProperties: false
    properties:
      <<: *policy-fields
      dry_run: { type: boolean }
      notes: { $ref: 'common.yaml#/schemas/Texts', description: Labels and tiers that no host has. }
      breach_count: { type: integer }
      breaches:
        type: array
        description: The first 10,000, strict rules first.
        items: { $ref: '#/schemas/Breach' }
  Breach:
    type: object
    required: [rule, strict, consumer, consumer_name, host, detail]
    properties:
      rule: { type: string }
      source: { type: string, description: "The source that brought the rule. Absent for one of the policy's." }
      strict: { type: boolean }
      consumer: { $ref: 'common.yaml#/schemas/Uuid' }
      consumer_name: { type: string, description: 'Its `name` label, or else its UUID.' }
      host: { $ref: 'common.yaml#/schemas/Named' }
      detail: { type: string }

  Terms:
    type: [string, array]
    description: Each item is one value of the query parameter, such as `!NAME` or `in:A,B`. An inner list means any of.
    maxItems: 1000
    items: { type: [string, array], minItems: 1, maxItems: 1000, items: { type: string } }
  Request:
    type: object
    description: An /allocation_candidates query as JSON. Keys with one suffix form a group.
    maxProperties: 1000
    additionalProperties: false
    properties:
      group_policy: { type: string, enum: [none, isolate] }
      root_required: { $ref: '#/schemas/Terms' }
      same_subtree: { $ref: '#/schemas/Terms', description: 'Sets of suffixes, such as `[["_A", "_B"]]`.' }
      limit: { type: integer, minimum: 1, description: Ignored. }
    patternProperties:
      '^resources([a-zA-Z0-9_-]{1,64})?$': { $ref: 'common.yaml#/schemas/Amounts' }
      '^required([a-zA-Z0-9_-]{1,64})?$': { $ref: '#/schemas/Terms' }
      '^member_of([a-zA-Z0-9_-]{1,64})?$': { $ref: '#/schemas/Terms' }
      '^in_tree([a-zA-Z0-9_-]{1,64})?$': { type: string }
      '^count[a-zA-Z0-9_-]{1,60}$':
        {
          type: integer,
          minimum: 1,
          maximum: 64,
          description: 'So many groups like the one with this suffix, as for several devices.',
        }
  PlacementRequest:
    type: object
    required: [consumers]
    additionalProperties: false
    properties:
      dry_run: { type: boolean, default: false }
      allow_new_hosts: { type: boolean, default: false, description: Start a host from a template if none fits. }
      replace:
        type: boolean
        default: false
        description: A consumer that exists gets its new request on the host that it has. Labels that are left out stay.
      policy: { $ref: '#/schemas/Policy', description: 'A draft to try, for a dry run.' }
      consumers:
        type: array
        minItems: 1
        maxItems: 1000
        items: { $ref: '#/schemas/WantedConsumer' }
  WantedConsumer:
    type: object
    required: [uuid, project_id, user_id, request]
    additionalProperties: false
    properties:
      uuid: { $ref: 'common.yaml#/schemas/Uuid' }
      project_id: { $ref: 'common.yaml#/schemas/ExternalId' }
      user_id: { $ref: 'common.yaml#/schemas/ExternalId' }
      consumer_type: { type: string, maxLength: 255, pattern: '^[A-Z0-9_]+$', default: BERTH }
      ttl_seconds:
        {
          type: integer,
          minimum: 1,
          maximum: 31536000,
          description: It is released unless it is renewed within this time.,
        }
      labels: { $ref: 'common.yaml#/schemas/NewLabels' }
      request: { $ref: '#/schemas/Request' }
  Log:
    type: array
    description: What the script logged.
    items: { $ref: '#/schemas/LogLine' }
  LogLine:
    type: object
    required: [consumer, level, message]
    properties:
      consumer: { $ref: 'common.yaml#/schemas/Uuid' }
      level: { type: string, enum: [info, warn, error] }
      message: { type: string }
  Placements:
    type: object
    required: [dry_run, policy_generation, placements, log]
    additionalProperties: false
    properties:
      dry_run: { type: boolean }
      policy_generation: { type: integer }
      log: { $ref: '#/schemas/Log' }
      placements:
        type: array
        items: { $ref: '#/schemas/Placed' }
  Placed:
    type: object
    required: [consumer, host, allocations, explanation]
    additionalProperties: false
    properties:
      consumer: { $ref: 'common.yaml#/schemas/Uuid' }
      host:
        type: object
        required: [uuid, name, state]
        properties:
          uuid: { $ref: 'common.yaml#/schemas/Uuid' }
          name: { type: string }
          state: { $ref: 'common.yaml#/schemas/HostState' }
      allocations:
        type: object
        description: By provider UUID, as in Placement's routes.
        additionalProperties:
          type: object
          required: [resources]
          properties:
            resources: { $ref: 'common.yaml#/schemas/Amounts' }
      explanation: { $ref: '#/schemas/ChoiceExplanation' }
  ChoiceExplanation:
    type: object
    required: [strategy, chosen_by, tiers, relaxed, score, parts, runners_up]
    additionalProperties: false
    properties:
      <<: &standing-fields
        tiers: { type: object, description: 'By locate rule, from 1.', additionalProperties: { type: integer } }
        relaxed:
          { $ref: 'common.yaml#/schemas/Texts', description: 'The rules, not strict, that the host does not keep.' }
        score:
          type: number
          description: Mostly the part of the class that runs out first, less 1 for each of `strands`. Higher is better.
        strands:
          $ref: 'common.yaml#/schemas/Texts'
          description: The scarce classes, such as GPUs, that it would leave with too little beside them. Absent if none.
        parts:
          type: object
          description: By class, the share that would be free (spread) or used (pack).
          additionalProperties: { type: number }
      strategy: { type: string, enum: [spread, pack] }
      chosen_by: { type: string, enum: [ranking, script] }
      runners_up:
        type: array
        description: The next three hosts.
        items:
          type: object
          required: [tiers, relaxed, score, parts, host]
          properties:
            <<: *standing-fields
            host: { $ref: 'common.yaml#/schemas/Named' }
