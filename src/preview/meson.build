modules += {
  'preview': {
    'uses': ['session'],
    'packages': ['libwebpmux'],
    'sources': files(
      'animation.c',
      'captions.c',
      'example_trial.c',
      'frame_capture.c',
      'label.c',
      'live_preview.c',
      'phase_sample.c',
      'preview.c',
      'storyboard.c',
      'storyboard_layout.c',
      'trial_player.c',
      'window.c',
    ),
  },
}
