# These are loaded into, or run beside, other programs, so they are never sanitised.
plain = ['b_sanitize=none']
dl = cc.find_library('dl')
foreach name : ['fakevsync', 'faults', 'frame_timer', 'keep_loaded', 'network_disk', 'shift_calendar']
  shared_module(name, name + '.c', name_prefix: '', dependencies: dl, override_options: plain)
endforeach
shared_module(
  'failing_vfs',
  'failing_vfs.c',
  name_prefix: '',
  dependencies: dependency('sqlite3'),
  override_options: plain,
)
xtst = dependency('xtst', required: false)
if xtst.found()
  executable('blackbox', 'blackbox.c', dependencies: [xtst, dependency('x11')], override_options: plain)
endif
shared_module(
  'sound_card',
  'sound_card.c',
  name_prefix: '',
  dependencies: packages['alsa'],
  override_options: plain,
)
