paths:
  Plans:
    post:
      operationId: createPlan
      x-access-rule: berth:plans:create
      tags: [Plans]
      x-ignores-unknown-query: true
      summary: Turn a goal into steps and blockers
      description: It changes nothing in the fleet until the plan is started. A dry run stores no plan, and its ids are 0.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/schemas/PlanRequest' }
            example:
              goal: drain
              select: '@name=n1'
      responses:
        '201': &plan
          description: The plan.
          content: { application/json: { schema: { $ref: '#/schemas/Plan' } } }
        '200':
          description: The plan of a dry run.
          x-dry-run: true
          content: { application/json: { schema: { $ref: '#/schemas/Plan' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    get:
      operationId: listPlans
      x-access-rule: berth:plans:list
      tags: [Plans]
      summary: 'List plans, newest first'
      parameters:
        - $ref: 'common.yaml#/parameters/Limit'
        - $ref: 'common.yaml#/parameters/IdMarker'
      responses:
        '200':
          description: A page of plans, without their steps.
          content: { application/json: { schema: { $ref: '#/schemas/PlanList' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Plan:
    parameters: &id
      - $ref: 'common.yaml#/parameters/Id'
    get:
      operationId: getPlan
      x-access-rule: berth:plans:show
      tags: [Plans]
      x-ignores-unknown-query: true
      summary: Show a plan with its steps and their attempts
      responses: &answers
        '200': *plan
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Start:
    parameters: *id
    post:
      operationId: startPlan
      x-access-rule: berth:plans:start
      tags: [Plans]
      x-repeatable: true
      x-ignores-unknown-query: true
      summary: Cordon the plan's hosts and hold its destinations
      description: |
        A step that no longer holds is planned again, or fails with the reason. Starting twice does no harm. A dry run
        gives the plan in its present state, with the blockers and the steps that a start would give it.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      responses: *answers

  Cancel:
    parameters: *id
    post:
      operationId: cancelPlan
      x-access-rule: berth:plans:cancel
      tags: [Plans]
      x-repeatable: true
      x-ignores-unknown-query: true
      summary: Cancel the steps that were never leased
      description: A step that may be running keeps its hold until it has a result. Drained hosts stay cordoned.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      responses: *answers

  Pause:
    parameters: *id
    post:
      operationId: pausePlan
      x-access-rule: berth:plans:cancel
      tags: [Plans]
      x-repeatable: true
      summary: Offer no more of a running plan's steps
      description: Steps that are running finish, holds stay, and what a roll has stopped is still started again.
      responses: *answers

  Resume:
    parameters: *id
    post:
      operationId: resumePlan
      x-access-rule: berth:plans:start
      tags: [Plans]
      x-repeatable: true
      summary: Go on with a paused plan
      description: A roll tries the hosts that have failed again.
      parameters:
        - name: skip
          in: query
          description: Go on without them. They stay cordoned.
          schema: { type: boolean }
      responses: *answers

  Retry:
    parameters: *id
    post:
      operationId: retryStep
      x-access-rule: berth:plans:start
      tags: [Plans]
      summary: Try a failed step again
      description: |
        In a roll its host is planned again and comes next, and a pause that its failure caused ends. A plan that has
        ended runs again. It is 409 `berth.step_not_failed` for any other step.
      responses: *answers

  Lease:
    post:
      operationId: leaseStep
      x-access-rule: berth:steps:run
      tags: [Plans]
      x-ignores-unknown-query: true
      summary: Take the next step that can run
      description: One step at a time touches a host. A step whose lease has expired is offered again with the same id.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/schemas/LeaseRequest' } } }
      responses:
        '200':
          description: A step and its lease, or nulls if none can run now.
          content: { application/json: { schema: { $ref: '#/schemas/Lease' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Renew:
    parameters: *id
    post:
      operationId: renewLease
      x-access-rule: berth:steps:run
      tags: [Plans]
      x-repeatable: true
      x-ignores-unknown-query: true
      summary: Extend a lease, and record an attempt
      description: It is 409 `berth.lease_lost` once the lease has expired or the step has ended.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/schemas/Renewal' } } }
      responses: &step
        '200':
          description: The step.
          content: { application/json: { schema: { $ref: '#/schemas/Step' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Result:
    parameters: *id
    post:
      operationId: reportResult
      x-access-rule: berth:steps:run
      tags: [Plans]
      x-repeatable: lease
      x-ignores-unknown-query: true
      summary: Say how a step ended
      description: |
        A late result is 409 `berth.lease_lost`. Repeating a result that was accepted does no harm. If somebody else
        writes a consumer's allocations, as Nova does, a move succeeds only once the ledger shows that it has left its
        source. The answer waits for that, for 10 seconds by default, so read the step's `state` in it.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/schemas/StepResult' } } }
      responses: *step

schemas:
  Goal:
    type: string
    enum: [drain, recover, rebalance, scale-in, grow, roll]
    description: Berth makes a `grow` plan itself, for a host that a placement starts.
  PlanRequest:
    type: object
    required: [goal]
    additionalProperties: false
    properties:
      goal: { type: string, enum: [drain, recover, rebalance, scale-in, roll] }
      dry_run: { type: boolean, description: As in the query. }
      <<: &plan-options
        select: { $ref: 'common.yaml#/schemas/Selector', description: Picks hosts. A drain needs it. }
        stop_blocked: { type: boolean, description: For drain and roll. Stop the consumers that cannot move. }
        assume_same_resources: { type: boolean, description: Move a consumer with no stored request as what it holds. }
        make_room: { type: boolean, description: For all that empty hosts. False forbids moving others to make room. }
        max_moves: { type: integer, minimum: 0, maximum: 10000, default: 100, description: For rebalance. }
        rules_only: { type: boolean, description: For rebalance. Neither even out load nor free hosts. }
        empty_for_seconds: { type: number, minimum: 0, maximum: 31536000, default: 600, description: For scale-in. }
        by:
          {
            type: string,
            pattern: '^(host|label:.+)$',
            description: 'For roll. `label:KEY`: no batch spans two values.',
          }
        batch:
          { type: integer, minimum: 1, maximum: 1000, description: For roll. The most hosts at once; 1 by default. }
        max_failures:
          {
            type: integer,
            minimum: 1,
            maximum: 1000000,
            description: For roll. It pauses when this many hosts have failed; 1 by default.,
          }
        drain: { type: boolean, description: For roll. False moves and cordons nothing. }
        rebalance: { type: boolean, description: For roll. False leaves out the evening out at its end. }
  PlanSummary:
    type: object
    required: [id, goal, state, actor, created_at, started_at, cancelled_at, request, progress]
    additionalProperties: false
    properties: &plan-fields
      id: { type: integer }
      goal: { $ref: '#/schemas/Goal' }
      state:
        type: string
        enum: [proposed, running, paused, done, incomplete, cancelled]
        description: '`done` and `incomplete` say whether the goal held, by the ledger, when the plan ended.'
      actor: { type: string }
      created_at: { $ref: 'common.yaml#/schemas/Time' }
      started_at: { $ref: 'common.yaml#/schemas/OptionalTime' }
      cancelled_at: { $ref: 'common.yaml#/schemas/OptionalTime' }
      pause_reason: { type: string, description: Why it is paused. }
      request: { type: object, properties: *plan-options }
      progress: { $ref: '#/schemas/PlanProgress' }
  PlanProgress:
    type: object
    description: |
      `moved`, `stopped`, `remaining` and `blocked` count consumers, or hosts to start or stop. The others count
      steps. Once a plan has ended, `remaining` is who was left then, apart from its blockers.
    required: [steps, succeeded, remaining, failed, cancelled, moved, stopped, blocked]
    properties:
      steps: { type: integer }
      succeeded: { type: integer }
      remaining: { type: integer }
      failed: { type: integer }
      cancelled: { type: integer }
      moved: { type: integer }
      stopped: { type: integer }
      blocked: { type: integer }
  Plan:
    type: object
    required:
      [
        id,
        goal,
        state,
        actor,
        created_at,
        started_at,
        cancelled_at,
        request,
        progress,
        hosts,
        blockers,
        imbalance,
        notes,
        goal_holds,
        unmet,
        left,
        left_count,
        steps,
      ]
    additionalProperties: false
    properties:
      <<: *plan-fields
      hosts:
        { type: array, description: 'Those to empty, stop or maintain.', items: { $ref: 'common.yaml#/schemas/Named' } }
      domains: { type: array, description: 'For roll, in their order.', items: { $ref: '#/schemas/RollDomain' } }
      blockers: { type: array, items: { $ref: '#/schemas/Blocker' } }
      imbalance:
        type: [object, 'null']
        description: For rebalance. The fullest host's load less the emptiest's.
        required: [before, after]
        properties: { before: { type: number }, after: { type: number } }
      peaks:
        type: object
        description: For drain, recover and rebalance. By class, the highest share in use on any host that it concerns.
        additionalProperties:
          type: object
          required: [before, after]
          properties: { before: { type: number }, after: { type: number } }
      notes: { $ref: 'common.yaml#/schemas/Texts' }
      note_codes:
        type: array
        description: |
          The causes among the notes that a caller can act on. `no_request`: consumers stay for want of
          `assume_same_resources`. `search_limit`: a narrower `select` may find more moves. `no_host_down`: a recovery
          found no host that is marked down.
        items: { type: string, enum: [no_request, search_limit, no_host_down] }
      goal_holds: { type: boolean, description: 'Whether the plan has ended, and its goal holds in the ledger now.' }
      unmet: { type: [string, 'null'], description: Why the goal of a plan that has ended does not hold now. }
      left:
        type: array
        description: For a plan that has ended, the first 1,000 who are now on a host that they were to leave.
        items: { $ref: '#/schemas/Leftover' }
      left_count: { type: integer }
      steps: { type: array, items: { $ref: '#/schemas/Step' } }
      dry_run: { $ref: 'common.yaml#/schemas/Previewed' }
  RollDomain:
    type: object
    required: [name, hosts]
    additionalProperties: false
    properties:
      name:
        {
          type: string,
          description: "The label's value, or the name of a host that lacks it. Without `by` it is `all`.",
        }
      hosts:
        type: array
        items:
          type: object
          required: [uuid, name, stage]
          properties:
            uuid: { $ref: 'common.yaml#/schemas/Uuid' }
            name: { type: string }
            stage: { type: string, enum: [waiting, draining, maintaining, done, failed, skipped] }
  Leftover:
    type: object
    required: [consumer, labels, host, through]
    additionalProperties: false
    properties:
      consumer: { $ref: 'common.yaml#/schemas/Uuid' }
      labels: { $ref: 'common.yaml#/schemas/Labels' }
      host: { $ref: 'common.yaml#/schemas/Named' }
      through:
        type: [object, 'null']
        description: Null if it holds the resources itself.
        required: [kind, uuid]
        properties:
          kind: { type: string, enum: [hold, migration] }
          uuid: { $ref: 'common.yaml#/schemas/Uuid' }
  PlanList:
    type: object
    required: [plans, next]
    properties:
      plans: { type: array, items: { $ref: '#/schemas/PlanSummary' } }
      next: { $ref: 'common.yaml#/schemas/OptionalText' }
  Blocker:
    type: object
    required: [consumer, labels, host, cause, rules, detail]
    additionalProperties: false
    properties:
      consumer: { $ref: 'common.yaml#/schemas/Uuid' }
      labels: { $ref: 'common.yaml#/schemas/Labels' }
      host: { $ref: 'common.yaml#/schemas/Named' }
      cause:
        type: string
        enum: [no_fit, gave_up, script, no_request, never_move, in_motion, arrived, host_down, two_hosts]
      rules: { $ref: 'common.yaml#/schemas/Texts', description: The rules that removed hosts. }
      detail: { type: string }

  StepHost:
    type: object
    required: [uuid, name, state, labels, template]
    additionalProperties: false
    properties:
      uuid: { $ref: 'common.yaml#/schemas/Uuid' }
      name: { type: string }
      state: { $ref: 'common.yaml#/schemas/HostState', description: As it was when the step was planned. }
      labels: { $ref: 'common.yaml#/schemas/Labels' }
      template: { $ref: 'common.yaml#/schemas/OptionalText' }
  StepState:
    type: string
    enum: [proposed, waiting, pending, running, succeeded, failed, cancelled]
    description: |
      `waiting` is started but not yet held. `pending` is held, and free for an executor to lease. A roll's steps stay
      `proposed` until their batch's turn.
  StepKind: { type: string, enum: [move, stop, start_host, stop_host, maintain_host, start] }
  Step:
    oneOf: [{ $ref: '#/schemas/MoveStep' }, { $ref: '#/schemas/StopStep' }, { $ref: '#/schemas/HostStep' }]
  MoveStep:
    <<: &step-object
      type: object
      required:
        [id, plan, goal, kind, state, wave, host, consumers, note, executor, lease_expires_at, finished_at, attempts]
      additionalProperties: false
    properties:
      <<: &step-fields
        id: { type: integer }
        plan: { type: integer }
        goal: { $ref: '#/schemas/Goal', description: "Its plan's, or `rebalance` for a move that makes room." }
        state: { $ref: '#/schemas/StepState' }
        wave: { type: integer, description: A step waits until the plan's earlier waves have ended. }
        note: { type: [string, 'null'], description: 'Why it was planned again or failed, and which rules it relaxes.' }
        executor: { $ref: 'common.yaml#/schemas/OptionalText' }
        lease_expires_at: { $ref: 'common.yaml#/schemas/OptionalTime' }
        lease_expired:
          type: boolean
          description: True if it is running and its lease has run out, by the database's clock. Otherwise absent.
        finished_at: { $ref: 'common.yaml#/schemas/OptionalTime' }
        attempts: { type: array, description: The last 50., items: { $ref: '#/schemas/Attempt' } }
        dry_run: { $ref: 'common.yaml#/schemas/Previewed' }
      kind: { type: string, enum: [move] }
      host: { type: 'null' }
      consumers:
        type: array
        description: More than one only if they must stay together.
        items: { $ref: '#/schemas/MovedConsumer' }
  StopStep:
    <<: *step-object
    properties:
      <<: *step-fields
      kind: { type: string, enum: [stop, start] }
      host: { type: 'null' }
      consumers: { type: array, items: { $ref: '#/schemas/StoppedConsumer' } }
  HostStep:
    <<: *step-object
    properties:
      <<: *step-fields
      kind: { type: string, enum: [start_host, stop_host, maintain_host] }
      host: { $ref: '#/schemas/StepHost' }
      consumers: { type: array, maxItems: 0 }
  MovedConsumer:
    <<: &consumer-object
      type: object
      required: [uuid, project_id, user_id, consumer_type, labels, from, from_allocations, to, to_allocations, hold]
      additionalProperties: false
    properties:
      <<: &consumer-fields
        uuid: { $ref: 'common.yaml#/schemas/Uuid' }
        project_id: { type: string }
        user_id: { type: string }
        consumer_type: { $ref: 'common.yaml#/schemas/OptionalText' }
        labels: { $ref: 'common.yaml#/schemas/Labels' }
        from: { $ref: '#/schemas/StepHost' }
        from_allocations: { $ref: 'common.yaml#/schemas/Holdings' }
      to: { $ref: '#/schemas/StepHost' }
      to_allocations: { $ref: 'common.yaml#/schemas/Holdings' }
      hold: { $ref: 'common.yaml#/schemas/Uuid', description: It exists while the step is pending or running. }
  StoppedConsumer:
    <<: *consumer-object
    properties:
      <<: *consumer-fields
      to: { type: 'null' }
      to_allocations: { type: 'null' }
      hold: { type: 'null' }
  Attempt:
    type: object
    required: [started_at, duration_ms, exit_status, error, output]
    additionalProperties: false
    properties:
      started_at: { $ref: 'common.yaml#/schemas/Time' }
      duration_ms: { type: integer, minimum: 0 }
      exit_status: { type: [integer, 'null'] }
      error: { type: [string, 'null'], maxLength: 500, description: Why there is no exit status. }
      output: { type: string, maxLength: 4096, description: The end of what the command printed. }
      no_capacity:
        type: boolean
        description: In the result of a failed `start_host`, it has the host's template passed over for five minutes.
  LeaseSeconds: { type: number, minimum: 1, maximum: 86400, default: 60 }
  LeaseRequest:
    type: object
    required: [executor]
    additionalProperties: false
    properties:
      executor: { type: string, minLength: 1, maxLength: 255, description: A name for people to read. }
      plan: { type: integer, minimum: 1, maximum: 999999999999999, description: "Only this plan's steps." }
      source:
        $ref: 'fleet.yaml#/schemas/TemplateName'
        description: No step on a host of another source, and none that starts or stops a host but from this source's templates.
      kinds:
        type: array
        minItems: 1
        maxItems: 20
        description: The kinds that it carries out. The default is `move`, `stop`, `start_host` and `stop_host`.
        items: { $ref: '#/schemas/StepKind' }
      lease_seconds: { $ref: '#/schemas/LeaseSeconds' }
  Lease:
    type: object
    required: [step, lease, open]
    additionalProperties: false
    properties:
      step: { anyOf: [{ $ref: '#/schemas/Step' }, { type: 'null' }] }
      lease: { $ref: 'common.yaml#/schemas/OptionalUuid' }
      open:
        {
          type: integer,
          description: 'Steps of those kinds that are open or yet to come, unless their plan is paused.',
        }
  Renewal:
    type: object
    required: [lease]
    additionalProperties: false
    properties:
      lease: { $ref: 'common.yaml#/schemas/Uuid' }
      lease_seconds: { $ref: '#/schemas/LeaseSeconds' }
      attempt: { $ref: '#/schemas/Attempt' }
  StepResult:
    type: object
    required: [outcome]
    additionalProperties: false
    properties:
      outcome: { type: string, enum: [succeeded, failed] }
      lease: { $ref: 'common.yaml#/schemas/Uuid' }
      force: { type: boolean, description: "An admin's word, in place of a lease." }
      attempt: { $ref: '#/schemas/Attempt' }
      note: { type: string, maxLength: 1000 }
