cc.has_header('Random123/philox.h', required: true)

modules += {
  'base': {
    'packages': ['glib-2.0', 'jansson'],
    'dependencies': [libm, threads],
    'sources': files(
      'clock.c',
      'error.c',
      'file.c',
      'log.c',
      'progress.c',
      'random.c',
      'realtime.c',
      'spsc_queue.c',
      'suggestion.c',
      'text.c',
      'units.c',
    ),
  },
}
