modules += {
  'devices': {
    'uses': ['color', 'sound'],
    'packages': ['alsa'],
    'sources': files(
      'audio/loopback.c',
      'audio/pcm.c',
      'audio/player.c',
      'audio/sample_clock.c',
      'photodiode.c',
      'photometer/colorcal.c',
      'photometer/driver.c',
      'photometer/minolta.c',
      'photometer/photometer.c',
      'photometer/pr650.c',
      'photometer/pr655.c',
      'photometer/spotread.c',
      'serial.c',
    ),
  },
}
