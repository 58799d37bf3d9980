# What is installed beside the programs. The manual keeps the checkout's layout, for its links.

doc_directory = get_option('datadir') / 'doc/tachisto'
install_data('../README.md', '../CHANGELOG.md', '../LICENSE', install_dir: doc_directory)
install_subdir('../docs', install_dir: doc_directory)
foreach directory : ['protocols', 'stimuli', 'calibration', 'schemas']
  install_subdir('..' / directory, install_dir: data_directory)
  install_symlink(directory, pointing_to: '../../tachisto' / directory, install_dir: doc_directory)
endforeach

custom_target(
  output: 'tachisto.1',
  command: [find_program('manual'), tachisto, get_option('prefix') / doc_directory],
  depends: tachisto_offline,
  capture: true,
  install: true,
  install_dir: get_option('mandir') / 'man1',
)
install_data(
  'completion.bash',
  rename: 'tachisto',
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
install_data('70-tachisto.rules', install_dir: 'lib/udev/rules.d')
install_data('50-tachisto.conf', install_dir: get_option('sysconfdir') / 'security/limits.d')
