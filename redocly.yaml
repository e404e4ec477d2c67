apis:
  placement: { root: openapi/placement.yaml }
extends: [recommended-strict]
rules:
  info-license: off
