executable('unit_planner', 'unit_planner.c', dependencies: [libraries['protocol']])
executable('unit_animation', 'unit_animation.c', dependencies: [libraries['protocol']])
