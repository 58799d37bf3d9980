modules += {
  'rig': {
    'uses': ['store', 'calibration', 'display', 'input', 'devices', 'plot'],
    'sources': files(
      'calibration_report.c',
      'check_audio.c',
      'check_calibration.c',
      'check_display.c',
      'check_interactive.c',
      'check_results.c',
      'check_timing.c',
      'display_identity.c',
      'full_check.c',
      'luminance_sampler.c',
      'manual_entry.c',
      'measure.c',
      'message_screen.c',
      'output_settings.c',
      'rig_file.c',
      'startup_check.c',
      'verify.c',
    ),
  },
}
