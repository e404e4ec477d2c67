parameters:
  Host: { name: host, in: path, required: true, schema: { type: string } }
  Consumer:
    name: uuid
    in: path
    required: true
    description: Or its `name` label. A name that several have is 409 `berth.ambiguous_name`.
    schema: { type: string }
  Id: { name: id, in: path, required: true, schema: { type: integer } }
  TokenName: { name: name, in: path, required: true, schema: { type: string } }
  Limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 10000, default: 1000 } }
  Marker: { name: marker, in: query, description: The `next` of the last page., schema: { type: string } }
  IdMarker:
    name: marker
    in: query
    description: The `next` of the last page.
    schema: { type: string, pattern: '^[1-9][0-9]{0,14}$' }
  DryRun: { name: dry_run, in: query, description: Only say what would change., schema: { type: boolean } }

responses:
  Refusal:
    description: The request was refused, and nothing was changed.
    content: { application/json: { schema: { $ref: '#/schemas/Errors' } } }

schemas:
  Uuid: { type: string, format: uuid }
  OptionalUuid: { type: [string, 'null'], format: uuid }
  Uuids: { type: array, items: { $ref: '#/schemas/Uuid' } }
  Time: { type: string, format: date-time }
  OptionalTime: { type: [string, 'null'], format: date-time }
  OptionalText: { type: [string, 'null'] }
  Previewed: { type: boolean, description: 'True in the answer to a dry run, and otherwise absent.' }
  Texts: { type: array, items: { type: string } }
  ExternalId: { type: string, minLength: 1, maxLength: 255 }
  ConsumerType:
    type: string
    maxLength: 255
    pattern: '^([A-Z0-9_]+|unknown)$'
    description: '`unknown` stands for consumers without a type.'
  Amounts: { $ref: '../placement.yaml#/components/schemas/Amounts' }
  Holdings:
    type: object
    description: Amounts by provider UUID.
    additionalProperties: { $ref: '#/schemas/Amounts' }
  OptionalHoldings: { anyOf: [{ $ref: '#/schemas/Holdings' }, { type: 'null' }] }
  Named:
    type: object
    required: [uuid, name]
    properties:
      uuid: { $ref: '#/schemas/Uuid' }
      name: { type: string }
  Figures:
    type: object
    description: Free is summed by inventory, and is never below zero.
    required: [capacity, used, free, available, out_of_service]
    properties:
      capacity: { type: integer }
      used: { type: integer }
      free: { type: integer }
      available: { type: integer, description: The part of `free` that is on hosts that are active and not disabled. }
      out_of_service: { type: integer, description: The rest of `free`. }
  Selector:
    type: string
    description: 'Terms joined by commas: `key=value`, `key!=value`, `key in (a,b)`, `key`, `!key`. A value may hold `*`.'
  LabelKey:
    {
      title: "a label's key: up to 128 letters, digits and _ . / : -, starting with a letter or a digit",
      type: string,
      pattern: '^[\p{L}\p{N}][\p{L}\p{N}_./:-]{0,127}$',
    }
  Labels:
    type: object
    propertyNames: { $ref: '#/schemas/LabelKey' }
    additionalProperties: { type: string, maxLength: 1024 }
  NewLabels: { $ref: '#/schemas/Labels', maxProperties: 64 }
  LabelChanges:
    type: object
    description: Null removes a label. Keys that are not named stay.
    maxProperties: 128
    propertyNames: { $ref: '#/schemas/LabelKey' }
    additionalProperties: { type: [string, 'null'], maxLength: 1024 }
  HostState: { type: string, enum: [active, cordoned, down, provisioning] }
  StateReason: { type: string, minLength: 1, maxLength: 1024, description: Why the host is not active. }
  Errors:
    type: object
    required: [errors]
    properties:
      errors: { type: array, items: { $ref: '#/schemas/ErrorDetail' } }
  ErrorDetail:
    type: object
    required: [status, title, detail, request_id, code]
    additionalProperties: false
    properties:
      status: { type: integer }
      title: { type: string }
      detail: { type: string }
      request_id: { type: string }
      code: { type: string }
      field:
        type: array
        description: The keys and indexes that lead to the faulty part of the body.
        items: { type: [string, integer] }
      outcome: { type: string, enum: [impossible, gave_up], description: For `berth.no_fit`. }
      consumer: { $ref: '#/schemas/Uuid', description: The one that could not be placed. }
      fits_when_empty:
        type: boolean
        description: For `berth.no_fit`, and a limit per host. Whether it would fit with every consumer gone and every host in service.
      fits_elsewhere: { type: boolean, description: For a `replace` that does not fit. Whether another host would do. }
      project_id: { type: string, description: This and the next five are for `berth.over_quota`. }
      resource_class: { type: string }
      limit: { type: integer }
      used: { type: integer }
      requested: { type: integer, description: By how much the use would rise. }
      host: { $ref: '#/schemas/Named', description: For a limit per host. }
      explanation: { $ref: 'reports.yaml#/schemas/Explanation' }
      log: { $ref: 'scheduling.yaml#/schemas/Log' }
