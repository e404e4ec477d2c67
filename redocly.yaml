apis:
  placement: { root: openapi/placement.yaml }
  berth: { root: openapi/berth.yaml }
extends: [recommended-strict]
rules:
  info-license: off
