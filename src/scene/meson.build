modules += {
  'scene': {
    'uses': ['color'],
    'packages': ['muparser'],
    'dependencies': [openmp],
    'sources': files(
      'dot_field.c',
      'expression.c',
      'output_format.c',
      'rect.c',
      'scene.c',
      'shape.c',
      'shape_depth.c',
    ),
  },
}
