repo:
  namespace: prun
