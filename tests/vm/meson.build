# These run in the virtual machine of tools/test-vm.
unsanitized = ['b_sanitize=none']
libdrm = dependency('libdrm', include_type: 'system')
executable('crc_log', 'crc_log.c', dependencies: libdrm, override_options: unsanitized)
executable(
  'inject_events',
  'inject_events.c',
  dependencies: [libdrm, libm, threads],
  override_options: unsanitized,
)
executable('busy_loop', 'busy_loop.c', override_options: unsanitized)
shared_module('hide_present', 'hide_present.c', name_prefix: '', override_options: unsanitized)
executable('record_sound', 'record_sound.c', dependencies: packages['alsa'], override_options: unsanitized)
