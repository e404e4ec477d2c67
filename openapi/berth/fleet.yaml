paths:
  Fleet:
    get:
      operationId: exportFleet
      x-access-rule: berth:fleet:show
      tags: [Fleet]
      summary: Show the fleet as one document
      description: Applying it changes nothing. Hosts that were started from a template are left out.
      parameters:
        - { name: select, in: query, schema: { $ref: 'common.yaml#/schemas/Selector' } }
      responses:
        '200':
          description: The hosts, by name.
          content: { application/json: { schema: { $ref: '#/schemas/Fleet' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    put:
      operationId: applyFleet
      x-access-rule: berth:fleet:apply
      tags: [Fleet]
      summary: Create and change hosts to match a document, all or none
      description: |
        What the document does not mention is left alone. It is 409 `berth.provider_conflict` if a name or a UUID
        belongs to another provider, and `berth.host_in_use` or `berth.inventory_in_use` if a consumer holds what
        would be removed.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
        - name: prune
          in: query
          description: Remove the hosts that the document lacks, except those started from a template.
          schema: { type: boolean }
        - name: select
          in: query
          description: Only the hosts that it picks, as they are or as they would be.
          schema: { $ref: 'common.yaml#/schemas/Selector' }
      requestBody:
        required: true
        x-max-bytes: 33554432
        content:
          application/json:
            schema: { $ref: '#/schemas/Fleet' }
            example:
              hosts:
                - { name: 'n[1-3]', labels: { room: a }, inventories: { VCPU: 16, MEMORY_MB: 65536 } }
      responses:
        '200':
          description: The document's hosts in its order, and then those removed.
          content: { application/json: { schema: { $ref: '#/schemas/Applied' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Templates:
    get:
      operationId: listTemplates
      x-access-rule: berth:templates:list
      tags: [Fleet]
      summary: List templates by name
      parameters:
        - $ref: 'common.yaml#/parameters/Limit'
        - $ref: 'common.yaml#/parameters/Marker'
      responses:
        '200':
          description: A page of templates.
          content: { application/json: { schema: { $ref: '#/schemas/TemplateList' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Template:
    parameters:
      - { name: name, in: path, required: true, schema: { $ref: '#/schemas/TemplateName' } }
    get:
      operationId: getTemplate
      x-access-rule: berth:templates:show
      tags: [Fleet]
      x-ignores-unknown-query: true
      summary: Show a template
      responses:
        '200': &template
          description: The template.
          content: { application/json: { schema: { $ref: '#/schemas/TemplateAnswer' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    put:
      operationId: saveTemplate
      x-access-rule: berth:templates:update
      tags: [Fleet]
      x-repeatable: true
      x-ignores-unknown-query: true
      summary: Create or replace a template
      description: Hosts that were started from it stay as they are.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/schemas/Template' } } }
      responses:
        '200': *template
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    delete:
      operationId: deleteTemplate
      x-access-rule: berth:templates:delete
      tags: [Fleet]
      x-ignores-unknown-query: true
      summary: Delete a template
      description: Hosts that were started from it stay.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      responses:
        '200': *template
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

# A $ref is replaced by its target when this file is read, so children refer to their own kind with $dynamicRef.
schemas:
  NamePattern:
    type: string
    minLength: 1
    maxLength: 4096
    description: |
      It may hold ranges such as `[01-40]` or `[a,c,7-9]`, and in a child `{host}`. A backslash makes a bracket, a brace
      or a backslash literal.
  UpperCaseName:
    { type: string, title: 'a name of capitals, digits and underscores', pattern: '^[A-Z0-9_]+$', maxLength: 255 }
  Inventory:
    type: [integer, object]
    description: A bare number is the total.
    minimum: 1
    maximum: 2147483647
    additionalProperties: false
    properties:
      total: &positive { type: integer, minimum: 1, maximum: 2147483647 }
      reserved: { type: integer, minimum: 0, maximum: 2147483647 }
      min_unit: *positive
      max_unit: *positive
      step_size: *positive
      allocation_ratio: { type: number, minimum: 0, maximum: 3.40282e+38 }

  DefaultChild:
    $dynamicAnchor: default-child
    type: object
    required: [name]
    additionalProperties: false
    properties:
      name: { $ref: '#/schemas/NamePattern' }
      <<: &changes
        inventories:
          type: object
          description: By class. Null removes the class. Fields that are not given stay.
          propertyNames: { $ref: '#/schemas/UpperCaseName' }
          additionalProperties: { $ref: '#/schemas/Inventory', type: [integer, object, 'null'] }
        traits:
          type: array
          description: Each is added, or removed if it starts with `!`. Others stay.
          items: { $ref: '#/schemas/UpperCaseName', pattern: '^!?[A-Z0-9_]{1,255}$', maxLength: 256 }
        aggregates:
          type: array
          description: Each is added, or removed if it starts with `!`. Others stay.
          items: { type: string, title: a UUID, pattern: '^!?[0-9a-fA-F]{8}(-?[0-9a-fA-F]{4}){4}[0-9a-fA-F]{8}$' }
      children: { type: array, description: Of the same form., items: { $dynamicRef: '#default-child' } }
  Child:
    $dynamicAnchor: child
    type: object
    required: [name]
    additionalProperties: false
    properties:
      name: { $ref: '#/schemas/NamePattern' }
      uuid: { $ref: 'common.yaml#/schemas/Uuid' }
      <<: *changes
      children: { type: array, description: Of the same form., items: { $dynamicRef: '#child' } }
  Fleet:
    type: object
    required: [hosts]
    additionalProperties: false
    properties:
      defaults:
        type: object
        description: For every host of the document. A host's own entry is laid over them.
        additionalProperties: false
        properties:
          state: { $ref: 'common.yaml#/schemas/HostState' }
          labels: { $ref: 'common.yaml#/schemas/LabelChanges' }
          <<: *changes
          children: { type: array, items: { $ref: '#/schemas/DefaultChild' } }
      hosts:
        type: array
        items: { $ref: '#/schemas/HostEntry' }
  HostEntry:
    type: object
    required: [name]
    additionalProperties: false
    properties:
      name: { $ref: '#/schemas/NamePattern' }
      uuid: { $ref: 'common.yaml#/schemas/Uuid' }
      state: { $ref: 'common.yaml#/schemas/HostState' }
      state_reason: { $ref: 'common.yaml#/schemas/StateReason' }
      labels: { $ref: 'common.yaml#/schemas/LabelChanges' }
      <<: *changes
      children: { type: array, items: { $ref: '#/schemas/Child' } }
  Applied:
    type: object
    required: [dry_run, hosts]
    additionalProperties: false
    properties:
      dry_run: { type: boolean }
      hosts:
        type: array
        items: { $ref: '#/schemas/Difference' }
  Difference:
    type: object
    required: [uuid, name, outcome, changes]
    additionalProperties: false
    properties:
      uuid: { $ref: 'common.yaml#/schemas/Uuid' }
      name: { type: string }
      outcome: { type: string, enum: [created, changed, identical, removed] }
      changes: { $ref: 'common.yaml#/schemas/Texts', description: 'One line a difference.' }

  TemplateName:
    type: string
    title: a name of letters, digits, dots, dashes and underscores that starts with a letter or a digit
    pattern: '^[\p{L}\p{N}][\p{L}\p{N}_.-]*$'
    maxLength: 100
  TemplateChild:
    $dynamicAnchor: template-child
    type: object
    required: [name]
    additionalProperties: false
    properties:
      name:
        $ref: '#/schemas/NamePattern'
        description: It must hold `{host}`. Ranges are written out when the template is saved.
      <<: &parts
        inventories:
          type: object
          description: By class.
          propertyNames: { $ref: '#/schemas/UpperCaseName' }
          additionalProperties: { $ref: '#/schemas/Inventory', required: [total] }
        traits: { type: array, items: { $ref: '#/schemas/UpperCaseName' } }
        aggregates: { $ref: 'common.yaml#/schemas/Uuids' }
      children: { type: array, description: Of the same form., items: { $dynamicRef: '#template-child' } }
  Template:
    type: object
    required: [max_hosts]
    additionalProperties: false
    properties: &template-fields
      name: { $ref: '#/schemas/TemplateName', description: 'If given, the same as in the path.' }
      max_hosts: { type: integer, minimum: 0, maximum: 1000000, description: How many may exist at once. }
      cost: { type: number, minimum: 0, maximum: 1000000000000, default: 1, description: The cheapest is started. }
      start_timeout_seconds: { type: integer, minimum: 1, maximum: 604800, default: 900 }
      labels: { $ref: 'common.yaml#/schemas/NewLabels' }
      <<: *parts
      children: { type: array, items: { $ref: '#/schemas/TemplateChild' } }
      hosts: { type: integer, description: How many hosts started from it exist now. Ignored in a request. }
      passed_over:
        type: object
        description: Set while it starts no host, since its platform had no capacity. Saving the template ends that.
        required: [until, reason]
        properties:
          until: { $ref: 'common.yaml#/schemas/Time' }
          reason: { type: string }
  TemplateAnswer:
    type: object
    required: [name, max_hosts, cost, start_timeout_seconds, hosts]
    additionalProperties: false
    properties:
      <<: *template-fields
      dry_run: { $ref: 'common.yaml#/schemas/Previewed' }
  TemplateList:
    type: object
    required: [templates, next]
    properties:
      templates: { type: array, items: { $ref: '#/schemas/TemplateAnswer' } }
      next: { $ref: 'common.yaml#/schemas/OptionalText' }
