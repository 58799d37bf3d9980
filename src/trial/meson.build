modules += {
  'trial': {
    'uses': ['scene', 'sound'],
    'packages': ['libevdev'],
    'sources': files(
      'events.c',
      'fixation.c',
      'hit_test.c',
      'input_state.c',
      'phase_scene.c',
      'response.c',
      'response_collector.c',
      'trial.c',
      'trial_spec.c',
    ),
  },
}
