paths:
  Whoami:
    get:
      operationId: whoami
      x-access-rule: berth:whoami
      tags: [Access]
      x-ignores-unknown-query: true
      summary: Show the caller's roles and rights
      responses:
        '200':
          description: The caller.
          content: { application/json: { schema: { $ref: '#/schemas/Identity' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Tokens:
    post:
      operationId: createToken
      x-access-rule: berth:tokens:create
      tags: [Access]
      x-ignores-unknown-query: true
      summary: Make an API token
      description: It is 409 `berth.token_exists` if the name is taken, and 409 `berth.tokens_not_in_use` unless the server runs with `--auth tokens` or `--accept-api-tokens`.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: '#/schemas/TokenRequest' } } }
      responses:
        '201':
          description: The token with its secret, which is never shown again.
          content: { application/json: { schema: { $ref: '#/schemas/IssuedToken' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }
    get:
      operationId: listTokens
      x-access-rule: berth:tokens:list
      tags: [Access]
      summary: List API tokens by name
      parameters:
        - $ref: 'common.yaml#/parameters/Limit'
        - $ref: 'common.yaml#/parameters/Marker'
      responses:
        '200':
          description: A page of tokens, expired ones included.
          content: { application/json: { schema: { $ref: '#/schemas/TokenList' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

  Token:
    parameters:
      - $ref: 'common.yaml#/parameters/TokenName'
    delete:
      operationId: revokeToken
      x-access-rule: berth:tokens:revoke
      tags: [Access]
      x-ignores-unknown-query: true
      summary: Revoke an API token
      description: Every replica refuses it from then on, and its name is free again.
      parameters:
        - $ref: 'common.yaml#/parameters/DryRun'
      responses:
        '200':
          description: The token as it was.
          content: { application/json: { schema: { $ref: '#/schemas/Token' } } }
        4XX: { $ref: 'common.yaml#/responses/Refusal' }

schemas:
  AuthMode: { type: string, enum: [keystone, tokens, noauth2] }
  Identity:
    type: object
    required: [auth, user_id, scope, project_id, roles, rules]
    additionalProperties: false
    properties:
      auth: { $ref: '#/schemas/AuthMode' }
      user_id: { type: string, description: 'For an API token, `token:` and its name.' }
      scope:
        type: string
        enum: [project, system, domain, unscoped, fleet]
        description: '`fleet` is an API token that names no project.'
      project_id: { $ref: 'common.yaml#/schemas/OptionalText' }
      roles: { $ref: 'common.yaml#/schemas/Texts' }
      rules:
        $ref: 'common.yaml#/schemas/Texts'
        description: The access rules that the caller passes, at least for its own project.
  TokenRequest:
    type: object
    required: [name, roles]
    additionalProperties: false
    properties:
      name: { type: string, maxLength: 64, pattern: '^[A-Za-z0-9][A-Za-z0-9_.@-]*$' }
      roles:
        type: array
        description: Case does not matter.
        minItems: 1
        maxItems: 32
        items: { type: string, maxLength: 64, pattern: '^[A-Za-z0-9_.:-]+$' }
      project_id: { $ref: 'common.yaml#/schemas/ExternalId' }
      expires_in_seconds:
        type: integer
        minimum: 1
        maximum: 3153600000
        description: Without it the token never expires.
  Token:
    type: object
    required: [name, roles, project_id, created_at, created_by, expires_at, expired]
    additionalProperties: false
    properties: &token-fields
      name: { type: string }
      roles: { $ref: 'common.yaml#/schemas/Texts' }
      project_id: { $ref: 'common.yaml#/schemas/OptionalText' }
      created_at: { $ref: 'common.yaml#/schemas/Time' }
      created_by: { type: string }
      expires_at: { $ref: 'common.yaml#/schemas/OptionalTime' }
      expired: { type: boolean }
      dry_run: { $ref: 'common.yaml#/schemas/Previewed' }
  IssuedToken:
    type: object
    required: [name, roles, project_id, created_at, created_by, expires_at, expired, secret]
    additionalProperties: false
    properties:
      <<: *token-fields
      secret: { type: string, description: What to send in X-Auth-Token or as a bearer token. }
  TokenList:
    type: object
    required: [tokens, next]
    properties:
      tokens: { type: array, items: { $ref: '#/schemas/Token' } }
      next: { $ref: 'common.yaml#/schemas/OptionalText' }
