foreach name : ['present_frames', 'unit_outputs', 'unit_timing']
  executable(name, name + '.c', dependencies: libraries['display'])
endforeach
executable(
  'composite_scenes',
  'composite_scenes.c',
  dependencies: [libraries['display'], libraries['formats']],
)
