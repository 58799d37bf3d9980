wayland_scanner = find_program('wayland-scanner')
presentation_xml = (
  dependency('wayland-protocols').get_variable('pkgdatadir')
  / 'stable/presentation-time/presentation-time.xml'
)
presentation = []
foreach suffix, kind : {'h': 'client-header', 'c': 'private-code'}
  presentation += custom_target(
    input: presentation_xml,
    output: 'presentation-time.' + suffix,
    command: [wayland_scanner, kind, '@INPUT@', '@OUTPUT@'],
  )
endforeach

modules += {
  'display': {
    'uses': [
      'scene',
      'image',
      'math',
      'trial',
      'devices',
      'input',
      'color',
    ],
    'packages': [
      'epoxy',
      'gbm',
      'libdrm',
      'sdl2',
      'x11',
      'x11-xcb',
      'xcb-randr',
      'xext',
      'xpresent',
      'xrandr',
      'xscrnsaver',
    ],
    'generated': presentation,
    'sources': files(
      'compositor.c',
      'display_info.c',
      'display_mode.c',
      'dot_batch.c',
      'edid.c',
      'gamma_ramp.c',
      'kms/backend_kms.c',
      'kms/console.c',
      'kms/gbm_window.c',
      'kms/kms_device.c',
      'kms/kms_output.c',
      'kms/kms_properties.c',
      'kms/randr_lease.c',
      'kms/scanout_probe.c',
      'offscreen.c',
      'output_list.c',
      'output_pass.c',
      'output_program.c',
      'output_properties.c',
      'physical_display.c',
      'rect_batch.c',
      'region_map.c',
      'renderer.c',
      'shader_program.c',
      'shape_batch.c',
      'shape_programs.c',
      'sdl_window.c',
      'timing/clock_gl.c',
      'timing/clock_present.c',
      'timing/clock_wayland.c',
      'timing/present_feedback.c',
      'timing/refresh_tracker.c',
      'timing/vsync.c',
      'view_layout.c',
      'virtual_display.c',
      'watchdog.c',
      'wayland/backend_wayland.c',
      'x11/backend_x11.c',
      'x11/hardware_gamma.c',
      'x11/randr.c',
    ),
  },
}
