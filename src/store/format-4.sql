-- From format 3 to format 4.

-- The protocol's file at the session's latest sitting. Unlike protocol_text, it has the `analyses`.
ALTER TABLE sessions ADD COLUMN file_path TEXT;
ALTER TABLE sessions ADD COLUMN file_text TEXT;

-- A trial has the samples since the end of the one before it. Positions and the pupil are NULL in a blink.
CREATE TABLE gaze_samples (
    session_id INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    sample INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    clock_offset_ns INTEGER NOT NULL, -- that was added to the tracker's stamp
    x REAL, -- pixels right of the center
    y REAL, -- pixels above it
    pupil REAL, -- this and the next two are in the tracker's units
    raw_x REAL,
    raw_y REAL,
    PRIMARY KEY (session_id, trial, sample),
    FOREIGN KEY (session_id, trial) REFERENCES trials
) WITHOUT ROWID;

-- A row holds for the samples from its time until the next row's.
CREATE TABLE gaze_calibrations (
    run_id INTEGER NOT NULL REFERENCES runs,
    position INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    source TEXT NOT NULL, -- 'lsl', 'mouse' or 'simulated'
    eye TEXT NOT NULL,
    method TEXT NOT NULL, -- 'full', 'validate' or 'none'
    mean_error_deg REAL,
    max_error_deg REAL,
    passed INTEGER NOT NULL,
    details TEXT NOT NULL, -- JSON: the mapping, and each target's result
    PRIMARY KEY (run_id, position)
) WITHOUT ROWID;

CREATE TABLE markers (
    session_id INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    position INTEGER NOT NULL,
    code INTEGER NOT NULL,
    kind TEXT NOT NULL, -- 'onset' or 'response'
    name TEXT NOT NULL, -- of the phase or the response
    time_ns INTEGER NOT NULL, -- of the flip or the response, and the LSL stamp
    pulse_ns INTEGER, -- when the trigger port was set
    PRIMARY KEY (session_id, trial, position),
    FOREIGN KEY (session_id, trial) REFERENCES trials
) WITHOUT ROWID;

CREATE TABLE scanner_pulses (
    run_id INTEGER NOT NULL REFERENCES runs,
    pulse INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    PRIMARY KEY (run_id, pulse)
) WITHOUT ROWID;

-- Responses. trials.response and its times are those of the main one.
CREATE TABLE responses (
    session_id INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    type TEXT NOT NULL,
    is_main INTEGER NOT NULL,
    value TEXT, -- NULL without an answer; 'none' if it was rightly withheld
    target TEXT,
    correct INTEGER,
    error REAL,
    onset_ns INTEGER, -- of its window
    time_ns INTEGER,
    source TEXT,
    duration_ns INTEGER, -- for which the key was down
    x REAL, -- of a click, in pixels right of and above the center
    y REAL,
    PRIMARY KEY (session_id, trial, position),
    FOREIGN KEY (session_id, trial) REFERENCES trials
) WITHOUT ROWID;
INSERT INTO responses (session_id, trial, position, name, type, is_main, value, target, correct, onset_ns, time_ns, source)
SELECT session_id, trial, 0, 'response', 'key', 1, response, target, response = target, onset_ns, response_ns, key_clock
FROM trials JOIN stimuli AS m ON m.id = stimulus_id WHERE void_reason IS NOT 'interrupted';

CREATE TABLE holds (
    session_id INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    position INTEGER NOT NULL,
    name TEXT NOT NULL, -- of the response
    value TEXT NOT NULL,
    start_ns INTEGER NOT NULL,
    end_ns INTEGER NOT NULL,
    truncated INTEGER NOT NULL, -- by the start or the end of the response's window
    PRIMARY KEY (session_id, trial, position),
    FOREIGN KEY (session_id, trial) REFERENCES trials
) WITHOUT ROWID;

-- For each flip whose frame depended on the observer's inputs; NULL for those that it did not use.
CREATE TABLE frame_inputs (
    session_id INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    flip INTEGER NOT NULL,
    mouse_x REAL,
    mouse_y REAL,
    gaze_x REAL,
    gaze_y REAL,
    gaze_age_ns INTEGER, -- from the sample to the flip
    value REAL,
    text TEXT, -- the changing texts from this flip on, separated by form feeds; NULL if they are as before
    pixel_code INTEGER, -- of Pixel Mode; NULL for 0
    PRIMARY KEY (session_id, trial, flip)
) WITHOUT ROWID;

-- Where the stimulus's target, compared with the response, does not say it. '' is no target.
ALTER TABLE trials ADD trial_target TEXT;
ALTER TABLE trials ADD is_correct INTEGER;

-- The export's columns for the responses, so that it need not look in their tables.
ALTER TABLE trials ADD response_cells TEXT; -- JSON object of texts
CREATE TABLE response_columns (
    session_id INTEGER NOT NULL REFERENCES sessions,
    name TEXT NOT NULL,
    position INTEGER NOT NULL,
    type TEXT NOT NULL,
    unit TEXT,
    meaning TEXT NOT NULL,
    PRIMARY KEY (session_id, name)
) WITHOUT ROWID;

ALTER TABLE phases ADD spec_index INTEGER; -- among the trial's phases, then its feedback; some may be skipped
ALTER TABLE phases ADD is_exact INTEGER; -- whether it had to last planned_frames

-- By which the observer's blocks, sessions and keys are counterbalanced; NULL if the protocol needs none.
ALTER TABLE sessions ADD observer_number INTEGER;

-- If each eye had a calibration of its own, calibration_id is the left's.
ALTER TABLE runs ADD right_calibration_id INTEGER REFERENCES calibrations;

CREATE TABLE sounds (
    session_id INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    position INTEGER NOT NULL,
    item TEXT NOT NULL,
    phase TEXT NOT NULL,
    due_ns INTEGER NOT NULL, -- the phase's first flip, plus the sound's delay
    onset_ns INTEGER, -- estimated from the device's timestamps; NULL if it did not play
    duration_ns INTEGER NOT NULL,
    source TEXT NOT NULL,
    fault TEXT,
    PRIMARY KEY (session_id, trial, position),
    FOREIGN KEY (session_id, trial) REFERENCES trials
) WITHOUT ROWID;
