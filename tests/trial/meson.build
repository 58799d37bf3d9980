executable('unit_trial', 'unit_trial.c', dependencies: [libraries['session']])
executable('unit_fixation', 'unit_fixation.c', dependencies: [libraries['trial']])
executable('unit_responses', 'unit_responses.c', dependencies: [libraries['session']])
