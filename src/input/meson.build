modules += {
  'input': {
    'uses': ['trial'],
    'packages': ['wayland-client', 'xi', 'x11', 'xkbcommon'],
    'sources': files(
      'composer.c',
      'device_set.c',
      'evdev.c',
      'input_thread.c',
      'key_queue.c',
      'keyboard_layout.c',
      'source_wayland.c',
      'source_x11.c',
      'terminal.c',
      'wayland_queue.c',
    ),
  },
}
