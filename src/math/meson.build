modules += {
  'math': {
    'packages': ['kissfft-float', 'nlopt'],
    'dependencies': [openmp],
    'sources': files(
      'bootstrap.c',
      'circular.c',
      'distributions.c',
      'estimate.c',
      'fft.c',
      'inference.c',
      'minimize.c',
      'monotone.c',
      'psychometric.c',
      'psychometric_checks.c',
      'psychometric_likelihood.c',
      'ranking.c',
      'signal_detection.c',
      'statistics.c',
      'von_mises.c',
    ),
  },
}
