modules += {
  'formats': {
    'packages': ['libzip', 'yaml-0.1'],
    'sources': files(
      'cell.c',
      'config.c',
      'csv_writer.c',
      'json_schema.c',
      'npy.c',
      'record_layout.c',
      'records.c',
      'safetensors.c',
      'schema.c',
      'table.c',
      'xlsx.c',
      'yaml_loader.c',
      'yaml_text.c',
    ),
  },
}
