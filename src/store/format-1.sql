-- Format version 1. docs/data.md explains each table.
-- Columns ending in _ns are on the monotonic clock of their run; dates are ISO 8601 in UTC.

CREATE TABLE images (
    id INTEGER PRIMARY KEY,
    hash TEXT NOT NULL UNIQUE, -- SHA-256 of pgm
    pgm BLOB NOT NULL
);

CREATE TABLE stimulus_sets (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    columns TEXT NOT NULL -- JSON array: the manifest's further columns, in order
);

CREATE TABLE stimuli (
    id INTEGER PRIMARY KEY,
    set_id INTEGER NOT NULL REFERENCES stimulus_sets,
    image_id INTEGER NOT NULL REFERENCES images,
    file TEXT NOT NULL,
    target TEXT,
    fields TEXT NOT NULL, -- JSON object of texts
    conversion TEXT NOT NULL,
    UNIQUE (set_id, image_id, file)
);
CREATE INDEX stimuli_by_target ON stimuli (set_id, target, image_id);

CREATE TABLE calibrations (
    id INTEGER PRIMARY KEY,
    monitor TEXT, -- NULL until it is first used
    mode TEXT,
    date TEXT NOT NULL,
    synthetic INTEGER NOT NULL,
    readings TEXT NOT NULL, -- the file that was fitted
    fit TEXT NOT NULL -- JSON, with the table
);

CREATE TABLE verifications (
    id INTEGER PRIMARY KEY,
    calibration_id INTEGER NOT NULL REFERENCES calibrations,
    date TEXT NOT NULL,
    passed INTEGER NOT NULL,
    result TEXT NOT NULL -- JSON
);

CREATE TABLE checks (
    id INTEGER PRIMARY KEY,
    date TEXT NOT NULL,
    form TEXT NOT NULL, -- 'full' or 'short'
    passed INTEGER NOT NULL,
    findings TEXT NOT NULL -- JSON
);

CREATE TABLE observers (
    id INTEGER PRIMARY KEY,
    code TEXT NOT NULL UNIQUE COLLATE NOCASE,
    kind TEXT NOT NULL CHECK (kind IN ('real', 'simulated', 'demo')),
    simulation TEXT -- JSON: the stand-in's settings
);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    observer_id INTEGER NOT NULL REFERENCES observers,
    protocol TEXT NOT NULL COLLATE NOCASE,
    number INTEGER NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    practice INTEGER NOT NULL,
    make_up INTEGER NOT NULL,
    seed INTEGER NOT NULL,
    protocol_text TEXT NOT NULL,
    UNIQUE (observer_id, protocol, number)
);

CREATE TABLE slots (
    session_id INTEGER NOT NULL REFERENCES sessions,
    slot INTEGER NOT NULL,
    stimulus_id INTEGER NOT NULL REFERENCES stimuli,
    seed INTEGER NOT NULL, -- chooses the slot's random images
    PRIMARY KEY (session_id, slot)
) WITHOUT ROWID;

-- One sitting: a session that was stopped and resumed has several.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    session_id INTEGER NOT NULL REFERENCES sessions,
    started TEXT NOT NULL,
    started_ns INTEGER NOT NULL,
    version TEXT NOT NULL,
    calibration_id INTEGER REFERENCES calibrations,
    check_id INTEGER REFERENCES checks,
    overrides TEXT NOT NULL, -- names, separated by spaces
    display TEXT NOT NULL, -- JSON
    schedule TEXT NOT NULL, -- JSON: each duration as asked and as rounded
    rig_text TEXT
);

-- A row is written before its stimulus is shown, as void and 'interrupted', and completed after.
CREATE TABLE trials (
    session_id INTEGER NOT NULL REFERENCES sessions,
    trial INTEGER NOT NULL,
    run_id INTEGER NOT NULL REFERENCES runs,
    slot INTEGER NOT NULL,
    stimulus_id INTEGER NOT NULL REFERENCES stimuli,
    seed INTEGER NOT NULL, -- of jiggle and dither
    void_reason TEXT, -- NULL if the trial is valid
    response TEXT,
    timed_out INTEGER NOT NULL DEFAULT 0,
    onset_ns INTEGER,
    response_ns INTEGER,
    key_clock TEXT,
    stimulus_frames INTEGER,
    stimulus_ns INTEGER,
    PRIMARY KEY (session_id, trial)
) WITHOUT ROWID;

CREATE TABLE trial_images (
    session_id INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    item TEXT NOT NULL,
    stimulus_id INTEGER NOT NULL REFERENCES stimuli,
    PRIMARY KEY (session_id, trial, item),
    FOREIGN KEY (session_id, trial) REFERENCES trials
) WITHOUT ROWID;

CREATE TABLE phases (
    session_id INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    first_flip INTEGER NOT NULL,
    planned_frames INTEGER NOT NULL,
    frames INTEGER,
    PRIMARY KEY (session_id, trial, position),
    FOREIGN KEY (session_id, trial) REFERENCES trials
) WITHOUT ROWID;

CREATE TABLE flips (
    session_id INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    flip INTEGER NOT NULL,
    refresh INTEGER NOT NULL,
    time_ns INTEGER NOT NULL,
    source TEXT NOT NULL,
    trusted INTEGER NOT NULL,
    trigger_ns INTEGER,
    PRIMARY KEY (session_id, trial, flip)
) WITHOUT ROWID;

CREATE TABLE keys (
    session_id INTEGER NOT NULL,
    trial INTEGER NOT NULL,
    position INTEGER NOT NULL,
    key TEXT NOT NULL,
    role TEXT NOT NULL,
    time_ns INTEGER NOT NULL,
    source TEXT NOT NULL,
    PRIMARY KEY (session_id, trial, position),
    FOREIGN KEY (session_id, trial) REFERENCES trials
) WITHOUT ROWID;

-- What happened between trials: pauses and their causes, breaks, the end.
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs,
    time_ns INTEGER NOT NULL,
    event TEXT NOT NULL,
    cause TEXT
);
