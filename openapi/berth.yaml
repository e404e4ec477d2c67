openapi: 3.1.0
info:
  title: Berth API
  version: '1'
  description: |
    Berth's own routes. Through them Berth chooses the host for you, under rules, and plans moves. They take no version
    header. Bodies are JSON, sent with `Content-Type: application/json`.

    ## Tokens

    Send a token in `X-Auth-Token`, or as `Authorization: Bearer TOKEN`, as on Placement's routes. A server that was
    started without `--auth` takes the token `admin`. `GET /berth/v1/whoami` shows what yours may do.

    ## Conventions

    A host is a root provider with its whole tree. A provider may be named by its name or its UUID. A list gives
    `next`, which is the `marker` for the following page, or null on the last.

    An answer may gain fields, and an enum in an answer may gain values.

    `x-access-rule` names the rule that a caller must pass.

    `x-repeatable` marks a write that can be sent again when its answer was lost: the repeat has no further effect, and
    gets the same answer. A field's name there means that this holds only if the body has that field. A query parameter
    that a route does not take is refused, unless the route has `x-ignores-unknown-query`.

    Only the policy has a generation here. A write of it must give the `generation` that you read.

    ## Errors

    A refusal has a 4xx status, changes nothing, and comes with Placement's error document. Berth's own codes start with
    `berth.`, and keep their meaning. `detail` says why, with figures, and `field` is the path to a fault in the body.
x-walkthrough:
  title: A first placement, and a drain
  operations: [applyFleet, setPolicy, place, renewConsumers, createPlan]
servers:
  - url: /
security:
  - token: []
  - bearer: []
tags:
  - { name: Hosts, description: Root providers with their trees. }
  - { name: Consumers, description: Who holds what. }
  - { name: Labels, description: 'Labels and limits on projects, and labels on many hosts or consumers at once.' }
  - { name: Fleet, description: 'The fleet as one document, and templates for new hosts.' }
  - { name: Sources, description: 'What platforms say they have.' }
  - { name: Scheduling, description: 'The policy, and placements under it.' }
  - { name: Plans, description: 'Goals turned into steps, and the executors that run them.' }
  - { name: Reports, description: 'Usage, explanations, history and what-if questions.' }
  - { name: Audits, description: 'Findings, their repair, and its reversal.' }
  - { name: Access, description: "The caller's rights, and Berth's own API tokens." }

paths:
  /berth/v1/hosts: { $ref: 'berth/hosts.yaml#/paths/Hosts' }
  /berth/v1/hosts/{host}: { $ref: 'berth/hosts.yaml#/paths/Host' }
  /berth/v1/consumers: { $ref: 'berth/consumers.yaml#/paths/Consumers' }
  /berth/v1/consumers/renew: { $ref: 'berth/consumers.yaml#/paths/Renew' }
  /berth/v1/consumers/{uuid}: { $ref: 'berth/consumers.yaml#/paths/Consumer' }
  /berth/v1/quotas: { $ref: 'berth/labels.yaml#/paths/Quotas' }
  /berth/v1/projects: { $ref: 'berth/labels.yaml#/paths/Projects' }
  /berth/v1/projects/{id}: { $ref: 'berth/labels.yaml#/paths/Project' }
  /berth/v1/labels: { $ref: 'berth/labels.yaml#/paths/Labels' }
  /berth/v1/fleet: { $ref: 'berth/fleet.yaml#/paths/Fleet' }
  /berth/v1/templates: { $ref: 'berth/fleet.yaml#/paths/Templates' }
  /berth/v1/templates/{name}: { $ref: 'berth/fleet.yaml#/paths/Template' }
  /berth/v1/sources: { $ref: 'berth/sources.yaml#/paths/Sources' }
  /berth/v1/sources/{name}: { $ref: 'berth/sources.yaml#/paths/Source' }
  /berth/v1/policy: { $ref: 'berth/scheduling.yaml#/paths/Policy' }
  /berth/v1/placements: { $ref: 'berth/scheduling.yaml#/paths/Placements' }
  /berth/v1/plans: { $ref: 'berth/plans.yaml#/paths/Plans' }
  /berth/v1/plans/{id}: { $ref: 'berth/plans.yaml#/paths/Plan' }
  /berth/v1/plans/{id}/start: { $ref: 'berth/plans.yaml#/paths/Start' }
  /berth/v1/plans/{id}/cancel: { $ref: 'berth/plans.yaml#/paths/Cancel' }
  /berth/v1/steps/lease: { $ref: 'berth/plans.yaml#/paths/Lease' }
  /berth/v1/plans/{id}/pause: { $ref: 'berth/plans.yaml#/paths/Pause' }
  /berth/v1/plans/{id}/resume: { $ref: 'berth/plans.yaml#/paths/Resume' }
  /berth/v1/steps/{id}/retry: { $ref: 'berth/plans.yaml#/paths/Retry' }
  /berth/v1/steps/{id}/renew: { $ref: 'berth/plans.yaml#/paths/Renew' }
  /berth/v1/steps/{id}/result: { $ref: 'berth/plans.yaml#/paths/Result' }
  /berth/v1/resilience: { $ref: 'berth/what-if.yaml#/paths/Resilience' }
  /berth/v1/headroom: { $ref: 'berth/what-if.yaml#/paths/Headroom' }
  /berth/v1/usage: { $ref: 'berth/usage.yaml#/paths/Usage' }
  /berth/v1/usage/backfill: { $ref: 'berth/usage.yaml#/paths/Backfill' }
  /berth/v1/explain: { $ref: 'berth/reports.yaml#/paths/Explain' }
  /berth/v1/events: { $ref: 'berth/reports.yaml#/paths/Events' }
  /berth/v1/audits: { $ref: 'berth/audits.yaml#/paths/Audits' }
  /berth/v1/audits/{id}: { $ref: 'berth/audits.yaml#/paths/Audit' }
  /berth/v1/audits/{id}/repair: { $ref: 'berth/audits.yaml#/paths/Repair' }
  /berth/v1/audits/{id}/undo: { $ref: 'berth/audits.yaml#/paths/Undo' }
  /berth/v1/heal: { $ref: 'berth/audits.yaml#/paths/Heal' }
  /berth/v1/whoami: { $ref: 'berth/access.yaml#/paths/Whoami' }
  /berth/v1/tokens: { $ref: 'berth/access.yaml#/paths/Tokens' }
  /berth/v1/tokens/{name}: { $ref: 'berth/access.yaml#/paths/Token' }

components:
  securitySchemes:
    token: { type: apiKey, in: header, name: X-Auth-Token }
    bearer: { type: http, scheme: bearer }
