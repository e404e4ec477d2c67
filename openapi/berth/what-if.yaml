paths:
  Resilience:
    get:
      operationId: getResilience
      x-access-rule: berth:resilience
      tags: [Reports]
      summary: Say whether everything could be placed again after losing any one domain
      description: It applies the rules, but not the script.
      parameters:
        - name: by
          in: query
          description: '`host` or `label:KEY`. A host without the label is a domain of its own.'
          schema: { type: string, pattern: '^(host|label:.+)$', default: host }
        - name: assume_same_resources
          in: query
          description: Take a consumer with no stored request for what it holds.
          schema: { type: boolean }
      responses:
        '200':
          description: A verdict for each domain.
          content: { application/json: { schema: { $ref: '#/schemas/Resilience' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Headroom:
    get:
      operationId: getHeadroom
      x-access-rule: berth:headroom
      tags: [Reports]
      summary: Say how many more of a request fit, and what runs out first
      description: It keeps the strict rules, but does not ask the script.
      parameters:
        - name: label
          in: query
          description: '`key=value`, a label by which rules find the newcomers. Repeatable.'
          schema: { type: array, items: { type: string, pattern: '^[^=]+=' } }
        - name: project_id
          in: query
          description: The newcomers' project, for the rules.
          schema: { type: string, maxLength: 255 }
        - name: survive
          in: query
          description: |
            `host` or `label:KEY`. Count only as many as would still be placed again, with everybody else, after the
            loss of any one such domain.
          schema: { type: string, pattern: '^(host|label:.+)$' }
        - name: request
          in: query
          description: An /allocation_candidates query at 1.39. Its limit is ignored.
          style: form
          explode: true
          schema: { $ref: '../placement.yaml#/components/schemas/CandidatesQuery' }
      responses:
        '200':
          description: The count, on active hosts.
          content: { application/json: { schema: { $ref: '#/schemas/Headroom' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

schemas:
  Resilience:
    type: object
    required: [by, resilient, domains, notes]
    additionalProperties: false
    properties:
      by: { type: string }
      resilient: { type: boolean }
      notes: { $ref: 'common.yaml#/schemas/Texts' }
      domains:
        type: array
        items: { $ref: '#/schemas/DomainVerdict' }
  DomainVerdict:
    type: object
    required: [name, label, hosts, consumers, stranded_count, stranded]
    additionalProperties: false
    properties:
      name: { type: string, description: "The host's name, or the label's value." }
      label: { type: [string, 'null'], description: Null for a host that is a domain of its own. }
      hosts: { type: integer }
      consumers: { type: integer }
      stranded_count: { type: integer }
      stranded: { type: array, description: The first 100., items: { $ref: 'plans.yaml#/schemas/Blocker' } }
  Headroom:
    type: object
    required: [count, hosts, runs_out_first, limits, summary]
    additionalProperties: false
    properties:
      count: { type: integer }
      hosts: { type: integer, description: Those with room for at least one. }
      runs_out_first: { type: [string, 'null'], description: The class that ends it on the most hosts. }
      worst_loss:
        { type: string, description: 'With `survive`, the host or `key=value` whose loss leaves the least room.' }
      limits:
        type: array
        items:
          type: object
          required: [resource_class, hosts]
          properties:
            resource_class: { type: string }
            hosts: { type: integer }
      summary: { type: string }
