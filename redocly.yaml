apis:
  placement: { root: openapi/placement.yaml }
  berth: { root: openapi/berth.yaml }
  monitoring: { root: openapi/monitoring.yaml, rules: { no-path-trailing-slash: off } }
extends: [recommended-strict]
rules:
  info-license: off
