project(
  'tachisto',
  'c',
  version: '0.2.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  # c2x is C23, under the name that every Meson knows.
  default_options: ['c_std=c2x', 'warning_level=2', 'buildtype=debugoptimized'],
)

cc = meson.get_compiler('c')
# Clang builds the fuzzer.
if not cc.version().version_compare(cc.get_id() == 'clang' ? '>= 22' : '>= 16')
  error('Tachisto needs GCC 16 or later, and found', cc.get_id(), cc.version() + '. Name another in CC.')
endif
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_72',
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wshadow',
    '-Wmissing-prototypes',
    '-Wvla',
    # Members that an initializer omits are zero, and the code relies on that.
    '-Wno-missing-field-initializers',
    # Integer constants are named with enum.
    '-Wno-enum-float-conversion',
  ),
  language: 'c',
)

data_directory = get_option('datadir') / 'tachisto'

subdir('src')
tachisto = executable(
  'tachisto',
  cli_sources,
  dependencies: runner_libraries,
  install: true,
)
tachisto_offline = executable(
  'tachisto-offline',
  [cli_sources, offline_cli_sources],
  c_args: '-DTACHISTO_OFFLINE',
  dependencies: all_libraries,
  install: true,
)
subdir('tests')
subdir('packaging')
