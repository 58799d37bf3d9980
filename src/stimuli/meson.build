modules += {
  'stimuli': {
    'uses': [
      'store',
      'plot',
      'calibration',
      'protocol',
    ],
    'dependencies': [openmp],
    'sources': files(
      'built_in.c',
      'contact_sheet.c',
      'export.c',
      'generation_parameters.c',
      'import.c',
      'luminance_levels.c',
      'manifest.c',
      'manifest_file.c',
      'omitted_files.c',
      'trial_noise.c',
    ),
  },
}
