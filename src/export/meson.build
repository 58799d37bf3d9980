modules += {
  'export': {
    'uses': ['analysis', 'formats'],
    'packages': ['libzip', 'matio', 'zlib'],
    'sources': files(
      'bids.c',
      'bids_gaze.c',
      'column_table.c',
      'export.c',
      'image_stacks.c',
      'log_tables.c',
      'mat.c',
      'npz.c',
      'plain_names.c',
      'psignifit.c',
      'row_writer.c',
    ),
  },
}
