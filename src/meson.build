# One static library for each directory. Each is also linked on its own, with only the modules that
# it declares, so a call against the arrows of docs/architecture.md fails the build.
#
# A directory's meson.build adds an entry to `modules`:
#   uses          the modules that it may call, besides base and all that those may call
#   packages      libraries, by their pkg-config names
#   dependencies  other dependency objects
#   generated     generated sources
#   sources       its files
# `libraries[name]` is then the dependency with which a program links that module.

configure_file(
  output: 'config.h',
  configuration: {
    'TACHISTO_VERSION': '"@0@"'.format(meson.project_version()),
    'TACHISTO_DATA_FROM_BIN': '"../@0@"'.format(data_directory),
    'TACHISTO_SOURCE_DIRECTORY': '"@0@"'.format(meson.project_source_root()),
  },
)

libm = cc.find_library('m')
threads = dependency('threads')
# Meson 1.0's dependency('openmp') rejects OpenMP versions later than 5.0.
openmp = declare_dependency(compile_args: '-fopenmp', link_args: '-fopenmp')
# ISO C disables fused multiply-add, and errno prevents the vectorization of square roots.
kernel_flags = declare_dependency(compile_args: ['-ffp-contract=fast', '-fno-math-errno'])

runner_modules = [
  'base',
  'formats',
  'math',
  'image',
  'sound',
  'color',
  'plot',
  'scene',
  'trial',
  'adaptive',
  'protocol',
  'store',
  'calibration',
  'display',
  'input',
  'devices',
  'rig',
  'stimuli',
  'session',
  'preview',
  'study',
  'analysis',
  'export',
]
# These may load OpenBLAS, so only tachisto-offline links them.
offline_modules = [
  'linalg',
  'nn',
  'synthesis',
  'observer',
  'ica',
  'arcs',
  'report',
]
modules = {}
foreach name : runner_modules + offline_modules
  subdir(name)
endforeach

packages = {}
foreach name, module : modules
  foreach package : module.get('packages', [])
    if package not in packages
      packages += {package: dependency(package, include_type: 'system')}
    endif
  endforeach
endforeach

archives = {}
reachable_modules = {}
external_dependencies = {}
foreach name, module : modules
  # The transitive closure of `uses`, breadth first.
  reachable = name == 'base' ? [name] : [name, 'base']
  external = []
  foreach index : range(modules.keys().length())
    if index == reachable.length()
      break
    endif
    visited = modules[reachable[index]]
    foreach used : visited.get('uses', [])
      if used not in reachable
        reachable += used
      endif
    endforeach
    foreach package : visited.get('packages', [])
      external += packages[package]
    endforeach
    external += visited.get('dependencies', [])
  endforeach
  reachable_modules += {name: reachable}
  external_dependencies += {name: external}
  archives += {
    name: static_library(name, module['sources'], module.get('generated', []), dependencies: external),
  }
endforeach

libraries = {}
all_libraries = []
runner_libraries = []
foreach name, reachable : reachable_modules
  linked = []
  is_offline = false
  foreach used : reachable
    linked += archives[used]
    is_offline = is_offline or used in offline_modules
  endforeach
  libraries += {
    name: declare_dependency(
      link_with: linked,
      dependencies: external_dependencies[name],
      include_directories: '.',
    ),
  }
  all_libraries += libraries[name]
  if not is_offline
    runner_libraries += libraries[name]
  elif name in runner_modules
    error(name, 'must not use any of', offline_modules)
  endif
  # Sanitizer builds allow undefined symbols, so the check would prove nothing there.
  if get_option('b_lundef')
    shared_library(name + '-alone', link_whole: archives[name], dependencies: libraries[name])
  endif
endforeach

subdir('cli')
