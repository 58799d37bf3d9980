modules += {
  'color': {
    'uses': ['math'],
    'sources': files(
      'color_space.c',
      'colorimetry.c',
      'display_profile.c',
      'gamma_table.c',
      'matrix3.c',
      'observer_tables.c',
      'spectrum.c',
    ),
  },
}
