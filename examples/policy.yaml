# berth policy set examples/policy.yaml
# Later writes need the generation that "berth policy get" shows.
generation: 0
strategy: spread
rules:
  # Databases live in room a. They go to b, and then c, when the earlier rooms cannot take them.
  - { name: home, kind: locate, select: 'app=db', tiers: ['room=a', 'room=b', 'room=c'] }
  # Two databases of one cluster never share a host.
  - { name: split, kind: apart, select: 'app=db', per: cluster }
  # Web servers take different rooms for as long as there are any.
  - { name: zones, kind: apart, select: 'app=web', across: room, strict: false }
  # Consumers with the same value of the label "pair" share a host, and move as one.
  - { name: near, kind: together, select: 'pair', per: pair }
