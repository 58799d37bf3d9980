modules += {
  'nn': {
    'uses': ['linalg', 'formats'],
    'dependencies': [openmp],
    'sources': files(
      'adam.c',
      'batch_norm.c',
      'bilinear.c',
      'conv.c',
      'dense.c',
      'gray_stem.c',
      'max_pool.c',
      'optimizer.c',
      'parameter_layout.c',
      'planar_conv.c',
      'planes.c',
      'relu.c',
      'winograd.c',
      'workspace.c',
    ),
  },
}
