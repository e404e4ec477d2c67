paths:
  Projects:
    get:
      operationId: listProjects
      x-access-rule: berth:projects:list
      tags: [Labels]
      summary: List projects, with their use, limits and counts
      description: |
        A project is listed while it has a consumer, a limit or a label. A caller who passes the rule only for its own
        project is shown only that one.
      parameters:
        - {
            name: project_id,
            in: query,
            description: Only this one.,
            schema: { $ref: 'common.yaml#/schemas/ExternalId' },
          }
        - $ref: 'common.yaml#/parameters/Limit'
        - $ref: 'common.yaml#/parameters/Marker'
      responses:
        '200':
          description: A page of projects, by id.
          content: { application/json: { schema: { $ref: '#/schemas/ProjectList' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Project:
    parameters:
      - { name: id, in: path, required: true, schema: { $ref: 'common.yaml#/schemas/ExternalId' } }
    get:
      operationId: getProject
      x-access-rule: berth:projects:show
      tags: [Labels]
      x-ignores-unknown-query: true
      summary: Show a project's labels and limits
      description: Any id is a project, with no labels at first.
      responses: &project-responses
        '200':
          description: The project.
          content: { application/json: { schema: { $ref: '#/schemas/Project' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    patch:
      operationId: labelProject
      x-access-rule: berth:projects:update
      tags: [Labels]
      x-repeatable: true
      summary: Change a project's labels or limits
      description: For limits, the caller must also pass `berth:quotas:update`. A lowered limit evicts nobody.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/schemas/ProjectEdit' } } }
      responses: *project-responses

  Quotas:
    get:
      operationId: listQuotas
      x-access-rule: berth:quotas:list
      tags: [Labels]
      summary: List the projects that have limits
      parameters:
        - $ref: 'common.yaml#/parameters/Limit'
        - $ref: 'common.yaml#/parameters/Marker'
      responses:
        '200':
          description: A page of projects, by id.
          content: { application/json: { schema: { $ref: '#/schemas/QuotaList' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Labels:
    post:
      operationId: label
      x-access-rule: berth:labels
      tags: [Labels]
      summary: Change all the hosts or consumers that a selector picks
      description: All change, or none. More than 20,000 at once is 400 `berth.too_many`.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/schemas/LabelRequest' } } }
      responses:
        '200':
          description: What changed, or would change.
          content: { application/json: { schema: { $ref: '#/schemas/Labelling' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

# Shared by the lists of hosts and of consumers.
parameters:
  Select:
    {
      name: select,
      in: query,
      description: Only those that it picks.,
      schema: { $ref: 'common.yaml#/schemas/Selector' },
    }
  Search: { name: search, in: query, schema: { $ref: '#/schemas/Search' } }
  UuidMatch:
    name: uuid_match
    in: query
    description: With `start`, a `search` finds only the UUIDs that start with it, and needs four characters for that.
    schema: { type: string, enum: [anywhere, start], default: anywhere }
  Order: { name: order, in: query, schema: { type: string, enum: [asc, desc], default: asc } }
  Count: { name: count, in: query, description: Give `total` too., schema: { type: boolean } }

schemas:
  Search:
    type: string
    maxLength: 255
    description: Text to find, in any letter case, in a name, a UUID, a project or a label's value.
  OverCapacity:
    type: boolean
    description: If true, only hosts that have an inventory of which more is used than its capacity.
  Total: { type: integer, description: 'How many match on all pages, if `count` was asked for.' }
  Project:
    type: object
    required: [id, labels]
    additionalProperties: false
    properties:
      id: { type: string }
      dry_run: { $ref: 'common.yaml#/schemas/Previewed' }
      labels: { $ref: 'common.yaml#/schemas/Labels' }
      limits: { $ref: '#/schemas/Limits', description: This and the next two are absent for a project with no limit. }
      limits_per_host: { $ref: '#/schemas/Limits' }
      used: { $ref: '#/schemas/Limits', description: What counts towards `limits`. A move counts once. }
  Limits: { type: object, description: By resource class., additionalProperties: { type: integer } }
  LimitChanges:
    type: [object, 'null']
    description: By resource class. Null removes a limit, or all of them. Classes that are not named stay.
    maxProperties: 1000
    propertyNames: { pattern: '^[A-Z0-9_]+$' }
    additionalProperties: { type: [integer, 'null'], minimum: 0, maximum: 9007199254740991 }
  ProjectEdit:
    type: object
    minProperties: 1
    additionalProperties: false
    properties:
      labels: { $ref: 'common.yaml#/schemas/LabelChanges' }
      limits: { $ref: '#/schemas/LimitChanges' }
      limits_per_host: { $ref: '#/schemas/LimitChanges' }
  ProjectSummary:
    type: object
    required: [id, labels, consumers, consumers_by_type, used, limits, limits_per_host]
    additionalProperties: false
    properties:
      id: { type: string }
      labels: { $ref: 'common.yaml#/schemas/Labels' }
      consumers: { type: integer, description: The holds of plans are left out. }
      consumers_by_type:
        type: object
        description: Those without a type are `unknown`.
        additionalProperties: { type: integer }
      used:
        $ref: '#/schemas/Limits'
        description: What its consumers hold. If it has a limit, this is what counts towards it, so a move counts once.
      limits: { $ref: '#/schemas/Limits' }
      limits_per_host: { $ref: '#/schemas/Limits' }
  ProjectList:
    type: object
    required: [projects, next]
    properties:
      projects: { type: array, items: { $ref: '#/schemas/ProjectSummary' } }
      next: { $ref: 'common.yaml#/schemas/OptionalText' }
  QuotaList:
    type: object
    required: [projects, next]
    properties:
      projects: { type: array, items: { $ref: '#/schemas/Project' } }
      next: { $ref: 'common.yaml#/schemas/OptionalText' }
  LabelEdit:
    type: object
    required: [labels]
    additionalProperties: false
    properties:
      labels: { $ref: 'common.yaml#/schemas/LabelChanges' }
  LabelRequest:
    type: object
    required: [kind, select]
    dependentRequired: { state_reason: [state] }
    additionalProperties: false
    properties:
      kind: { type: string, enum: [hosts, consumers] }
      select: { $ref: 'common.yaml#/schemas/Selector' }
      search: { $ref: '#/schemas/Search' }
      over_capacity: { $ref: '#/schemas/OverCapacity' }
      only:
        type: array
        description: Of those that match, only these. Give the UUIDs that a dry run listed, and no other can change.
        maxItems: 20000
        items: { $ref: 'common.yaml#/schemas/Uuid' }
      labels: { $ref: 'common.yaml#/schemas/LabelChanges' }
      state:
        $ref: 'common.yaml#/schemas/HostState'
        description: |
          Only for hosts, and not `provisioning`. The caller must also pass `berth:hosts:update`. A host that is down
          or provisioning keeps its state, unless the selector names that state, as in `@state=down`.
      state_reason: { $ref: 'common.yaml#/schemas/StateReason' }
      dry_run: { type: boolean, description: Only say what would change. }
  Labelling:
    type: object
    required: [dry_run, matched, changed]
    additionalProperties: false
    properties:
      dry_run: { type: boolean }
      matched: { type: integer }
      changed:
        type: array
        description: Those that differ afterwards, by name. A consumer's name is its UUID.
        items:
          type: object
          required: [uuid, name, labels]
          additionalProperties: false
          properties:
            uuid: { $ref: 'common.yaml#/schemas/Uuid' }
            name: { type: string }
            labels: { $ref: 'common.yaml#/schemas/Labels' }
