paths:
  Fleet: {}
  Templates: {}
  Template: {}
