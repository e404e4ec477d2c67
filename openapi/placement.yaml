openapi: 3.1.0
info:
  title: Placement API, as Berth serves it
  version: '1.39'
  description: |
    A provider, such as a host, has an inventory of each resource class. A consumer, such as a virtual machine, holds
    allocations from those inventories. To claim is to write a consumer's allocations. Bodies are JSON, sent with
    `Content-Type: application/json`.

    ## Tokens

    Send a token in `X-Auth-Token`, or as `Authorization: Bearer TOKEN`. A server that was started without `--auth`
    takes the token `admin`. Under `--auth tokens`, an admin makes one with `berth token create NAME --role service`.
    Under `--auth keystone`, use the one from `openstack token issue`. A missing or unknown token gets 401, and one
    without the role that a route needs gets 403.

    ## The version header

    Send `OpenStack-API-Version: placement 1.39` (or `placement latest`) with every request. Without it you get
    microversion 1.0, which has no candidates and takes claims in another form.

    `x-since` and `x-until` give the first and last microversion of an operation, a field or an `anyOf` branch.
    Berth validates each request against the schemas as they stand at its microversion. Before `x-since` an
    operation answers 404, or the status in `x-status-before`.

    ## Generations

    A generation is a counter that keeps two writers from overwriting each other. You read it with the thing that you
    mean to change, and send it back with the change. If somebody else has written meanwhile, you get 409
    `placement.concurrent_update`: read again, and repeat the write.

    A provider's generation starts at 0, and advances with its inventories, traits and aggregates, and with each claim
    on it. Send it as `resource_provider_generation`. A claim does not need it. A claim needs `consumer_generation`,
    which is `null` for a new consumer, and otherwise comes from `GET /allocations/{consumer_uuid}`.

    ## Errors

    A refusal has a 4xx status, changes nothing, and comes with the error document. Its `code` keeps its meaning, and
    its `detail` says why, with figures. A claim that does not fit is 409 `placement.undefined_code`: choose another
    candidate. After a 503, wait for `Retry-After`, and read a write back before you repeat it.
x-walkthrough:
  title: A first claim
  operations: [createProvider, replaceInventories, listCandidates, claim, getAllocations, getProviderUsages, release]
servers:
  - url: /
security:
  - token: []
  - bearer: []
tags:
  - { name: Versions, description: Version discovery. }
  - { name: Providers, description: 'Things that have resources, arranged in trees.' }
  - { name: Inventories, description: How much of each resource class a provider has. }
  - { name: Resource classes, description: The kinds of thing that can be counted. }
  - { name: Traits, description: Qualities of providers. }
  - { name: Aggregates, description: Groups of providers. }
  - { name: Allocations, description: What consumers hold. }
  - { name: Usages, description: Sums of allocations. }
  - { name: Candidates, description: Where a request would fit. }

paths:
  /:
    get:
      operationId: listVersions
      tags: [Versions]
      summary: List the supported microversions
      security: []
      responses:
        '200':
          description: The range of microversions.
          content: { application/json: { schema: { $ref: '#/components/schemas/Versions' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /resource_providers:
    parameters:
      - $ref: '#/components/parameters/Version'
    get:
      operationId: listProviders
      tags: [Providers]
      summary: List providers
      parameters:
        - name: name
          in: query
          description: The exact name.
          schema: { type: string }
        - name: uuid
          in: query
          description: The UUID.
          schema: { $ref: '#/components/schemas/Uuid' }
        - name: member_of
          in: query
          x-since: '1.3'
          description: '`UUID` or `in:UUID,UUID`. Repeatable from 1.24. From 1.32 a leading `!` forbids.'
          schema: { type: string }
        - name: resources
          in: query
          x-since: '1.4'
          description: 'Amounts that must fit, such as `VCPU:2,MEMORY_MB:1024`.'
          schema: { type: string }
        - name: in_tree
          in: query
          x-since: '1.14'
          description: Any provider of the tree to list.
          schema: { $ref: '#/components/schemas/Uuid' }
        - name: required
          in: query
          x-since: '1.18'
          description: '`TRAIT,TRAIT`. From 1.22 `!TRAIT` forbids. From 1.39 it is repeatable, and `in:A,B` takes any one.'
          schema: { type: string }
      responses:
        '200':
          description: The providers that pass every filter.
          content: { application/json: { schema: { $ref: '#/components/schemas/ProviderList' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    post:
      operationId: createProvider
      tags: [Providers]
      summary: Create a provider
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/NewProvider' }
            example:
              name: host-1
              uuid: 11111111-1111-4111-8111-111111111111
      responses:
        '200':
          description: The provider, from 1.20.
          content: { application/json: { schema: { $ref: '#/components/schemas/Provider' } } }
        '201': { description: 'Created, before 1.20. See Location.' }
        4XX: { $ref: '#/components/responses/Refusal' }

  /resource_providers/{uuid}:
    parameters:
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/ProviderUuid'
    get:
      operationId: getProvider
      tags: [Providers]
      summary: Show a provider
      responses:
        '200':
          description: The provider.
          content: { application/json: { schema: { $ref: '#/components/schemas/Provider' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    put:
      operationId: updateProvider
      tags: [Providers]
      summary: Rename or move a provider
      description: A child may change or lose its parent from 1.37.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/components/schemas/ProviderUpdate' } } }
      responses:
        '200':
          description: The provider.
          content: { application/json: { schema: { $ref: '#/components/schemas/Provider' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    delete:
      operationId: deleteProvider
      tags: [Providers]
      summary: Delete a provider that has no children and no allocations
      responses:
        '204': { description: 'Done.' }
        4XX: { $ref: '#/components/responses/Refusal' }

  /resource_providers/{uuid}/inventories:
    parameters:
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/ProviderUuid'
    get:
      operationId: listInventories
      tags: [Inventories]
      summary: List a provider's inventories
      responses:
        '200':
          description: The inventories.
          content: { application/json: { schema: { $ref: '#/components/schemas/Inventories' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    post:
      operationId: createInventory
      tags: [Inventories]
      summary: Add an inventory
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/components/schemas/NewInventory' } } }
      responses:
        '201':
          description: The inventory.
          content: { application/json: { schema: { $ref: '#/components/schemas/InventoryUpdate' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    put:
      operationId: replaceInventories
      tags: [Inventories]
      summary: Replace all of a provider's inventories
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/Inventories' }
            example:
              resource_provider_generation: 0
              inventories: { VCPU: { total: 8 } }
      responses:
        '200':
          description: The inventories.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Inventories' }
              example:
                resource_provider_generation: 1
                inventories:
                  VCPU: { total: 8, reserved: 0, min_unit: 1, max_unit: 2147483647, step_size: 1, allocation_ratio: 1 }
        4XX: { $ref: '#/components/responses/Refusal' }
    delete:
      operationId: deleteInventories
      tags: [Inventories]
      summary: Delete all of a provider's inventories
      x-since: '1.5'
      x-status-before: 405
      responses:
        '204': { description: 'Done.' }
        4XX: { $ref: '#/components/responses/Refusal' }

  /resource_providers/{uuid}/inventories/{resource_class}:
    parameters:
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/ProviderUuid'
      - $ref: '#/components/parameters/ResourceClass'
    get:
      operationId: getInventory
      tags: [Inventories]
      summary: Show an inventory
      responses:
        '200':
          description: The inventory.
          content: { application/json: { schema: { $ref: '#/components/schemas/InventoryUpdate' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    put:
      operationId: updateInventory
      tags: [Inventories]
      summary: Replace an inventory
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/components/schemas/InventoryUpdate' } } }
      responses:
        '200':
          description: The inventory.
          content: { application/json: { schema: { $ref: '#/components/schemas/InventoryUpdate' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    delete:
      operationId: deleteInventory
      tags: [Inventories]
      summary: Delete an inventory that nobody holds
      responses:
        '204': { description: 'Done.' }
        4XX: { $ref: '#/components/responses/Refusal' }

  /resource_providers/{uuid}/usages:
    parameters:
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/ProviderUuid'
    get:
      operationId: getProviderUsages
      tags: [Usages]
      summary: Show a provider's usage
      responses:
        '200':
          description: The amount used of each class.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/ProviderUsages' }
              example:
                resource_provider_generation: 2
                usages: { VCPU: 6 }
        4XX: { $ref: '#/components/responses/Refusal' }

  /resource_providers/{uuid}/aggregates:
    parameters:
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/ProviderUuid'
    get:
      operationId: getAggregates
      tags: [Aggregates]
      summary: List a provider's aggregates
      x-since: '1.1'
      responses:
        '200':
          description: The aggregates.
          content: { application/json: { schema: { $ref: '#/components/schemas/ProviderAggregates' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    put:
      operationId: setAggregates
      tags: [Aggregates]
      summary: Replace a provider's aggregates
      x-since: '1.1'
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/components/schemas/AggregatesUpdate' } } }
      responses:
        '200':
          description: The aggregates.
          content: { application/json: { schema: { $ref: '#/components/schemas/ProviderAggregates' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /resource_providers/{uuid}/traits:
    parameters:
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/ProviderUuid'
    get:
      operationId: getProviderTraits
      tags: [Traits]
      summary: List a provider's traits
      x-since: '1.6'
      responses:
        '200':
          description: The traits.
          content: { application/json: { schema: { $ref: '#/components/schemas/ProviderTraits' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    put:
      operationId: setProviderTraits
      tags: [Traits]
      summary: Replace a provider's traits
      x-since: '1.6'
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/components/schemas/ProviderTraits' } } }
      responses:
        '200':
          description: The traits.
          content: { application/json: { schema: { $ref: '#/components/schemas/ProviderTraits' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    delete:
      operationId: deleteProviderTraits
      tags: [Traits]
      summary: Remove all of a provider's traits
      x-since: '1.6'
      responses:
        '204': { description: 'Done.' }
        4XX: { $ref: '#/components/responses/Refusal' }

  /resource_providers/{uuid}/allocations:
    parameters:
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/ProviderUuid'
    get:
      operationId: getProviderAllocations
      tags: [Allocations]
      summary: List the allocations on a provider
      responses:
        '200':
          description: The allocations, by consumer.
          content: { application/json: { schema: { $ref: '#/components/schemas/ProviderAllocations' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /resource_classes:
    parameters:
      - $ref: '#/components/parameters/Version'
    get:
      operationId: listResourceClasses
      tags: [Resource classes]
      summary: List resource classes
      x-since: '1.2'
      responses:
        '200':
          description: Standard classes, then custom ones.
          content: { application/json: { schema: { $ref: '#/components/schemas/ResourceClassList' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    post:
      operationId: createResourceClass
      tags: [Resource classes]
      summary: Create a custom resource class
      x-since: '1.2'
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/components/schemas/CustomName' } } }
      responses:
        '201': { description: 'Created. See Location.' }
        4XX: { $ref: '#/components/responses/Refusal' }

  /resource_classes/{name}:
    parameters:
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/Name'
    get:
      operationId: getResourceClass
      tags: [Resource classes]
      summary: Show a resource class
      x-since: '1.2'
      responses:
        '200':
          description: The class.
          content: { application/json: { schema: { $ref: '#/components/schemas/ResourceClass' } } }
        4XX: { $ref: '#/components/responses/Refusal' }
    put:
      operationId: putResourceClass
      tags: [Resource classes]
      summary: Make sure that a custom resource class exists
      description: Before 1.7 this takes a body and renames the class.
      x-since: '1.2'
      requestBody:
        x-until: '1.6'
        required: true
        content: { application/json: { schema: { $ref: '#/components/schemas/CustomName' } } }
      responses:
        '200':
          description: Renamed, before 1.7.
          content: { application/json: { schema: { $ref: '#/components/schemas/ResourceClass' } } }
        '201': { description: 'Created.' }
        '204': { description: 'It existed already.' }
        4XX: { $ref: '#/components/responses/Refusal' }
    delete:
      operationId: deleteResourceClass
      tags: [Resource classes]
      summary: Delete an unused custom resource class
      x-since: '1.2'
      responses:
        '204': { description: 'Done.' }
        4XX: { $ref: '#/components/responses/Refusal' }

  /traits:
    parameters:
      - $ref: '#/components/parameters/Version'
    get:
      operationId: listTraits
      tags: [Traits]
      summary: List traits
      x-since: '1.6'
      parameters:
        - name: name
          in: query
          description: '`startswith:PREFIX` or `in:NAME,NAME`.'
          schema: { type: string }
        - name: associated
          in: query
          description: '`true` or `false`: whether some provider has the trait.'
          schema: { type: string }
      responses:
        '200':
          description: Standard traits, then custom ones.
          content: { application/json: { schema: { $ref: '#/components/schemas/TraitList' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /traits/{name}:
    parameters:
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/Name'
    get:
      operationId: getTrait
      tags: [Traits]
      summary: Check that a trait exists
      x-since: '1.6'
      responses:
        '204': { description: 'It exists.' }
        4XX: { $ref: '#/components/responses/Refusal' }
    put:
      operationId: putTrait
      tags: [Traits]
      summary: Make sure that a custom trait exists
      x-since: '1.6'
      responses:
        '201': { description: 'Created.' }
        '204': { description: 'It existed already.' }
        4XX: { $ref: '#/components/responses/Refusal' }
    delete:
      operationId: deleteTrait
      tags: [Traits]
      summary: Delete an unused custom trait
      x-since: '1.6'
      responses:
        '204': { description: 'Done.' }
        4XX: { $ref: '#/components/responses/Refusal' }

  /allocations:
    parameters:
      - $ref: '#/components/parameters/Version'
    post:
      operationId: claimMany
      tags: [Allocations]
      summary: Replace the allocations of several consumers at once
      x-since: '1.13'
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/components/schemas/Claims' } } }
      responses:
        '204': { description: 'All were written.' }
        4XX: { $ref: '#/components/responses/Refusal' }

  /allocations/{consumer_uuid}:
    parameters:
      - $ref: '#/components/parameters/Version'
      - $ref: '#/components/parameters/ConsumerUuid'
    get:
      operationId: getAllocations
      tags: [Allocations]
      summary: Show a consumer's allocations
      responses:
        '200':
          description: The allocations. An unknown consumer has none.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/ConsumerAllocations' }
              example:
                allocations: { 11111111-1111-4111-8111-111111111111: { resources: { VCPU: 6 }, generation: 2 } }
                project_id: demo
                user_id: demo
                consumer_type: INSTANCE
                consumer_generation: 1
        4XX: { $ref: '#/components/responses/Refusal' }
    put:
      operationId: claim
      tags: [Allocations]
      summary: Replace a consumer's allocations
      description: This is a claim. Its `allocations` can be those of a candidate, as they are.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: '#/components/schemas/SingleClaim' }
            example:
              allocations: { 11111111-1111-4111-8111-111111111111: { resources: { VCPU: 6 } } }
              project_id: demo
              user_id: demo
              consumer_type: INSTANCE
              consumer_generation: null
      responses:
        '204': { description: 'Written.' }
        4XX: { $ref: '#/components/responses/Refusal' }
    delete:
      operationId: release
      tags: [Allocations]
      summary: Delete a consumer's allocations
      responses:
        '204': { description: 'Done.' }
        4XX: { $ref: '#/components/responses/Refusal' }

  /reshaper:
    parameters:
      - $ref: '#/components/parameters/Version'
    post:
      operationId: reshape
      tags: [Allocations]
      summary: Move inventories and their allocations at once
      x-since: '1.30'
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/components/schemas/Reshape' } } }
      responses:
        '204': { description: 'Done.' }
        4XX: { $ref: '#/components/responses/Refusal' }

  /usages:
    parameters:
      - $ref: '#/components/parameters/Version'
    get:
      operationId: getUsages
      tags: [Usages]
      summary: Show a project's usage
      x-since: '1.9'
      parameters:
        - name: project_id
          in: query
          required: true
          description: The project.
          schema: { $ref: '#/components/schemas/ExternalId' }
        - name: user_id
          in: query
          description: Only this user's consumers.
          schema: { $ref: '#/components/schemas/ExternalId' }
        - name: consumer_type
          in: query
          x-since: '1.38'
          description: 'One type, `unknown` for untyped consumers, or `all` for one sum.'
          schema: { type: string, minLength: 1, maxLength: 255, pattern: '^([A-Z0-9_]+|all|unknown)$' }
      responses:
        '200':
          description: The amount of each class; from 1.38 by consumer type.
          content: { application/json: { schema: { $ref: '#/components/schemas/ProjectUsages' } } }
        4XX: { $ref: '#/components/responses/Refusal' }

  /allocation_candidates:
    parameters:
      - $ref: '#/components/parameters/Version'
    get:
      operationId: listCandidates
      tags: [Candidates]
      summary: List the ways in which a request would fit
      x-since: '1.10'
      parameters:
        - name: request
          in: query
          description: Each property is a query parameter of its own.
          style: form
          explode: true
          schema: { $ref: '#/components/schemas/CandidatesQuery' }
          example: { resources: 'VCPU:6' }
      responses:
        '200':
          description: The candidates, and the providers that they draw on.
          content:
            application/json:
              schema: { $ref: '#/components/schemas/Candidates' }
              example:
                allocation_requests:
                  - allocations: { 11111111-1111-4111-8111-111111111111: { resources: { VCPU: 6 } } }
                    mappings: { '': [11111111-1111-4111-8111-111111111111] }
                provider_summaries:
                  11111111-1111-4111-8111-111111111111:
                    resources: { VCPU: { capacity: 8, used: 0 } }
                    traits: []
                    parent_provider_uuid: null
                    root_provider_uuid: 11111111-1111-4111-8111-111111111111
        4XX: { $ref: '#/components/responses/Refusal' }

components:
  securitySchemes:
    token: { type: apiKey, in: header, name: X-Auth-Token }
    bearer: { type: http, scheme: bearer }

  parameters:
    Version:
      name: OpenStack-API-Version
      in: header
      description: The microversion. Without it, the request is taken to be of 1.0.
      schema: { type: string }
      example: placement 1.39
    ProviderUuid:
      name: uuid
      in: path
      required: true
      schema: { type: string }
      example: 11111111-1111-4111-8111-111111111111
    ConsumerUuid:
      name: consumer_uuid
      in: path
      required: true
      description: The caller chooses it. The first claim makes the consumer.
      schema: { type: string }
      example: 22222222-2222-4222-8222-222222222222
    ResourceClass: { name: resource_class, in: path, required: true, schema: { type: string } }
    Name: { name: name, in: path, required: true, schema: { type: string } }

  responses:
    Refusal:
      description: The request was refused, and nothing was changed.
      content:
        application/json:
          schema: { $ref: '#/components/schemas/Errors' }
          example:
            errors:
              - status: 409
                title: Conflict
                detail: >-
                  Unable to allocate inventory: Unable to create allocation for 'VCPU' on resource provider
                  '11111111-1111-4111-8111-111111111111'. The requested amount would exceed the capacity.
                  VCPU on host-1: requested 6, used 6, capacity 8, free 2.
                request_id: req-0b6f4c1e-5d0a-4c39-9d55-3f1f6f0c7a42
                code: placement.undefined_code

  schemas:
    Errors:
      type: object
      required: [errors]
      properties:
        errors:
          type: array
          items:
            type: object
            required: [status, title, detail, request_id, code]
            additionalProperties: false
            properties:
              status: { type: integer }
              title: { type: string }
              detail: { type: string, description: 'Why, in one line.' }
              request_id: { type: string, description: Finds the request in Berth's log. }
              code: { type: string, x-since: '1.23', description: For programs to tell refusals apart. }
              min_version: { type: string }
              max_version: { type: string }
              project_id: { type: string, description: This and the rest are for `berth.over_quota`. }
              resource_class: { type: string }
              limit: { type: integer }
              used: { type: integer }
              requested: { type: integer, description: By how much the use would rise. }
              host:
                type: object
                description: For a limit per host.
                properties: { uuid: { type: string }, name: { type: string } }

    Uuid:
      type: string
      format: uuid
      description: Upper case and missing dashes are accepted. Answers use lower case with dashes.
    ParentUuid: { type: [string, 'null'], format: uuid }
    ExternalId: { type: string, minLength: 1, maxLength: 255 }
    ProviderName: { type: string, minLength: 1, maxLength: 200 }
    UpperCaseName: { type: string, pattern: '^[A-Z0-9_]+$', minLength: 1, maxLength: 255 }
    Positive: { type: integer, minimum: 1, maximum: 2147483647 }
    Reserved: { type: integer, minimum: 0, maximum: 2147483647 }
    Ratio: { type: number, minimum: 0, maximum: 3.40282e+38 }
    Totals: { type: object, additionalProperties: { type: integer } }
    Links:
      type: array
      items:
        type: object
        required: [rel, href]
        properties: { rel: { type: string }, href: { type: string } }

    Versions:
      type: object
      required: [versions]
      properties:
        versions:
          type: array
          items:
            type: object
            required: [id, min_version, max_version, status, links]
            properties:
              id: { type: string }
              min_version: { type: string }
              max_version: { type: string }
              status: { type: string }
              links: { $ref: '#/components/schemas/Links' }

    NewProvider:
      type: object
      required: [name]
      additionalProperties: false
      properties:
        name: { $ref: '#/components/schemas/ProviderName' }
        uuid: { $ref: '#/components/schemas/Uuid' }
        parent_provider_uuid: { $ref: '#/components/schemas/ParentUuid', x-since: '1.14' }
    ProviderUpdate:
      type: object
      required: [name]
      additionalProperties: false
      properties:
        name: { $ref: '#/components/schemas/ProviderName' }
        parent_provider_uuid: { $ref: '#/components/schemas/ParentUuid', x-since: '1.14' }
    Provider:
      type: object
      required: [uuid, name, generation, links, parent_provider_uuid, root_provider_uuid]
      additionalProperties: false
      properties:
        uuid: { $ref: '#/components/schemas/Uuid' }
        name: { type: string }
        generation: { type: integer }
        links: { $ref: '#/components/schemas/Links' }
        parent_provider_uuid: { $ref: '#/components/schemas/ParentUuid', x-since: '1.14' }
        root_provider_uuid: { $ref: '#/components/schemas/Uuid', x-since: '1.14' }
    ProviderList:
      type: object
      required: [resource_providers]
      properties:
        resource_providers: { type: array, items: { $ref: '#/components/schemas/Provider' } }

    Inventory:
      type: object
      description: Capacity is (total - reserved) * allocation_ratio, truncated. It may be 0 from 1.26.
      required: [total]
      additionalProperties: false
      properties: &inventory-fields
        resource_provider_generation: { type: integer }
        total: { $ref: '#/components/schemas/Positive' }
        reserved: { $ref: '#/components/schemas/Reserved' }
        min_unit: { $ref: '#/components/schemas/Positive' }
        max_unit: { $ref: '#/components/schemas/Positive' }
        step_size: { $ref: '#/components/schemas/Positive' }
        allocation_ratio: { $ref: '#/components/schemas/Ratio' }
    InventoryUpdate:
      $ref: '#/components/schemas/Inventory'
      required: [total, resource_provider_generation]
    NewInventory:
      type: object
      required: [total, resource_class]
      additionalProperties: false
      properties:
        <<: *inventory-fields
        resource_class: { $ref: '#/components/schemas/UpperCaseName' }
    Inventories:
      type: object
      required: [resource_provider_generation, inventories]
      additionalProperties: false
      properties:
        resource_provider_generation: { type: integer }
        inventories:
          type: object
          maxProperties: 10000
          description: By resource class.
          additionalProperties: { $ref: '#/components/schemas/Inventory' }

    CustomName:
      type: object
      required: [name]
      additionalProperties: false
      properties:
        name: { type: string, maxLength: 255, pattern: '^CUSTOM_[A-Z0-9_]+$' }
    ResourceClass:
      type: object
      required: [name, links]
      properties:
        name: { type: string }
        links: { $ref: '#/components/schemas/Links' }
    ResourceClassList:
      type: object
      required: [resource_classes]
      properties:
        resource_classes: { type: array, items: { $ref: '#/components/schemas/ResourceClass' } }

    TraitList:
      type: object
      required: [traits]
      properties:
        traits: { type: array, items: { type: string } }
    ProviderTraits:
      type: object
      required: [traits, resource_provider_generation]
      additionalProperties: false
      properties:
        traits: { type: array, maxItems: 10000, items: { type: string, minLength: 1, maxLength: 255 } }
        resource_provider_generation: { type: integer }

    AggregateUuids: { type: array, maxItems: 10000, uniqueItems: true, items: { $ref: '#/components/schemas/Uuid' } }
    ProviderAggregates:
      type: object
      required: [aggregates, resource_provider_generation]
      additionalProperties: false
      properties:
        aggregates: { $ref: '#/components/schemas/AggregateUuids' }
        resource_provider_generation: { type: integer, x-since: '1.19' }
    AggregatesUpdate:
      anyOf:
        - { $ref: '#/components/schemas/ProviderAggregates', x-since: '1.19' }
        - { $ref: '#/components/schemas/AggregateUuids', x-until: '1.18' }

    Amounts:
      type: object
      description: By resource class.
      minProperties: 1
      maxProperties: 10000
      additionalProperties: false
      patternProperties:
        '^[A-Z0-9_]+$': { type: integer, minimum: 1 }
    AllocationsByProvider:
      type: object
      maxProperties: 20000
      additionalProperties: false
      patternProperties:
        '^[0-9a-fA-F-]{32,36}$':
          type: object
          required: [resources]
          additionalProperties: false
          properties:
            resources: { $ref: '#/components/schemas/Amounts' }
            generation: { type: integer, description: "The provider's generation. Ignored in a request." }
    AllocationList:
      type: array
      minItems: 1
      items:
        type: object
        required: [resource_provider, resources]
        additionalProperties: false
        properties:
          resource_provider:
            type: object
            required: [uuid]
            additionalProperties: false
            properties:
              uuid: { $ref: '#/components/schemas/Uuid' }
          resources: { $ref: '#/components/schemas/Amounts' }
    Mappings:
      type: object
      description: The providers that serve each request group, by its suffix. Ignored in a request.
      minProperties: 1
      additionalProperties: { type: array, items: { type: string } }
    Claim:
      type: object
      description: Everything that the consumer is to hold. Empty allocations end the consumer.
      required: &claim-required [allocations, project_id, user_id, consumer_generation, consumer_type]
      additionalProperties: false
      properties: &claim-fields
        allocations: { $ref: '#/components/schemas/AllocationsByProvider' }
        project_id: { $ref: '#/components/schemas/ExternalId', x-since: '1.8' }
        user_id: { $ref: '#/components/schemas/ExternalId', x-since: '1.8' }
        consumer_generation: { type: [integer, 'null'], x-since: '1.28', description: Null for a new consumer. }
        mappings: { $ref: '#/components/schemas/Mappings', x-since: '1.34' }
        consumer_type: { $ref: '#/components/schemas/UpperCaseName', x-since: '1.38' }
    SingleClaim:
      type: object
      required: *claim-required
      additionalProperties: false
      properties:
        <<: *claim-fields
        allocations:
          anyOf:
            - { $ref: '#/components/schemas/AllocationsByProvider', x-since: '1.28' }
            - { $ref: '#/components/schemas/AllocationsByProvider', minProperties: 1, x-since: '1.12', x-until: '1.27' }
            - { $ref: '#/components/schemas/AllocationList', x-until: '1.11' }
    ClaimsByConsumer:
      type: object
      additionalProperties: false
      patternProperties:
        '^[0-9a-fA-F-]{32,36}$': { $ref: '#/components/schemas/Claim' }
    Claims: { $ref: '#/components/schemas/ClaimsByConsumer', minProperties: 1 }
    Reshape:
      type: object
      required: [inventories, allocations]
      additionalProperties: false
      properties:
        inventories:
          type: object
          description: All of the inventory that each provider is to have.
          minProperties: 1
          additionalProperties: false
          patternProperties:
            '^[0-9a-fA-F-]{32,36}$': { $ref: '#/components/schemas/Inventories' }
        allocations: { $ref: '#/components/schemas/ClaimsByConsumer' }
    ConsumerAllocations:
      type: object
      required: [allocations]
      additionalProperties: false
      properties:
        allocations: { $ref: '#/components/schemas/AllocationsByProvider' }
        project_id: { type: string, x-since: '1.12' }
        user_id: { type: string, x-since: '1.12' }
        consumer_generation: { type: integer, x-since: '1.28' }
        consumer_type: { type: string, x-since: '1.38', description: '`unknown` for an untyped consumer.' }
    ProviderAllocations:
      type: object
      required: [allocations, resource_provider_generation]
      properties:
        resource_provider_generation: { type: integer }
        allocations:
          type: object
          additionalProperties:
            type: object
            required: [resources, consumer_generation]
            additionalProperties: false
            properties:
              resources: { $ref: '#/components/schemas/Amounts' }
              consumer_generation: { type: integer, x-since: '1.28' }

    ProviderUsages:
      type: object
      required: [usages, resource_provider_generation]
      properties:
        usages: { $ref: '#/components/schemas/Totals' }
        resource_provider_generation: { type: integer }
    ProjectUsages:
      type: object
      required: [usages]
      properties:
        usages:
          anyOf:
            - type: object
              x-since: '1.38'
              description: By consumer type. Beside the classes, each has a consumer_count.
              additionalProperties: { $ref: '#/components/schemas/Totals' }
            - { $ref: '#/components/schemas/Totals', x-until: '1.37' }

    Limit: { type: string, pattern: '^[1-9][0-9]*$', description: The most candidates to return. }
    CandidatesQuery:
      anyOf:
        - type: object
          x-since: '1.25'
          description: Parameters with the same suffix form a group, which one provider must serve.
          additionalProperties: false
          properties:
            limit: { $ref: '#/components/schemas/Limit' }
            group_policy:
              type: string
              enum: [none, isolate]
              description: Whether suffixed groups need different providers. Required with two or more.
            root_required: { type: string, x-since: '1.35', description: "Traits of the tree's root." }
            same_subtree:
              type: string
              x-since: '1.36'
              description: Suffixes of groups whose providers must all lie under one of them. Repeatable.
          patternProperties:
            '^in_tree([a-zA-Z0-9_-]{1,64})?$': { type: string, x-since: '1.33' }
            '^member_of([a-zA-Z0-9_-]{1,64})?$': { type: string, x-since: '1.33' }
            '^required([a-zA-Z0-9_-]{1,64})?$': { type: string, x-since: '1.33' }
            '^resources([a-zA-Z0-9_-]{1,64})?$': { type: string, x-since: '1.33' }
            '^in_tree([1-9][0-9]*)?$': { type: string, x-since: '1.31', x-until: '1.32' }
            '^member_of([1-9][0-9]*)?$': { type: string, x-until: '1.32' }
            '^required([1-9][0-9]*)?$': { type: string, x-until: '1.32' }
            '^resources([1-9][0-9]*)?$': { type: string, x-until: '1.32' }
        - type: object
          x-until: '1.24'
          required: [resources]
          additionalProperties: false
          properties:
            resources: { type: string }
            limit: { $ref: '#/components/schemas/Limit', x-since: '1.16' }
            required: { type: string, x-since: '1.17' }
            member_of: { type: string, x-since: '1.21' }
    Candidates:
      type: object
      required: [allocation_requests, provider_summaries]
      properties:
        allocation_requests:
          type: array
          items:
            type: object
            required: [allocations, mappings]
            additionalProperties: false
            properties:
              allocations:
                anyOf:
                  - { $ref: '#/components/schemas/AllocationsByProvider', x-since: '1.12' }
                  - { $ref: '#/components/schemas/AllocationList', x-until: '1.11' }
              mappings: { $ref: '#/components/schemas/Mappings', x-since: '1.34' }
        provider_summaries:
          type: object
          description: From 1.29, every provider of each tree that a candidate draws on.
          additionalProperties:
            type: object
            required: [resources, traits, parent_provider_uuid, root_provider_uuid]
            additionalProperties: false
            properties:
              resources:
                type: object
                description: Before 1.27, only the classes that were asked for.
                additionalProperties:
                  type: object
                  required: [capacity, used]
                  properties: { capacity: { type: integer }, used: { type: integer } }
              traits: { type: array, items: { type: string }, x-since: '1.17' }
              parent_provider_uuid: { $ref: '#/components/schemas/ParentUuid', x-since: '1.29' }
              root_provider_uuid: { $ref: '#/components/schemas/Uuid', x-since: '1.29' }
