paths:
  Project: {}
  Labels: {}
