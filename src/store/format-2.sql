-- From format 1 to format 2.

-- Observer models, as safetensors.
CREATE TABLE weights (
    hash TEXT PRIMARY KEY, -- SHA-256 of tensors
    tensors BLOB NOT NULL
);

-- The trials that some models were fitted to, and how they were split.
CREATE TABLE fit_data (
    id INTEGER PRIMARY KEY,
    subject TEXT NOT NULL COLLATE NOCASE, -- an observer's code, or a set's name
    kind TEXT NOT NULL CHECK (kind IN ('real', 'simulated', 'truth')),
    source TEXT NOT NULL, -- 'study', or the name of a log
    hash TEXT NOT NULL, -- of its rows of fit_trials
    UNIQUE (subject, kind, hash)
);

CREATE TABLE fit_trials (
    data_id INTEGER NOT NULL REFERENCES fit_data,
    position INTEGER NOT NULL,
    protocol TEXT,
    session INTEGER,
    trial INTEGER,
    stimulus TEXT NOT NULL, -- the image's hash
    response TEXT NOT NULL,
    part TEXT NOT NULL CHECK (part IN ('training', 'validation', 'test')),
    PRIMARY KEY (data_id, position)
) WITHOUT ROWID;

CREATE TABLE fits (
    id INTEGER PRIMARY KEY,
    data_id INTEGER NOT NULL REFERENCES fit_data,
    model TEXT NOT NULL,
    date TEXT NOT NULL,
    version TEXT NOT NULL,
    result TEXT NOT NULL, -- JSON: settings and scores
    weights TEXT NOT NULL REFERENCES weights
);

-- A condition is a stimulus without an image.
CREATE TABLE new_stimuli (
    id INTEGER PRIMARY KEY,
    set_id INTEGER NOT NULL REFERENCES stimulus_sets,
    image_id INTEGER REFERENCES images,
    file TEXT NOT NULL,
    target TEXT,
    fields TEXT NOT NULL, -- JSON object of texts
    conversion TEXT NOT NULL,
    UNIQUE (set_id, image_id, file)
);
INSERT INTO new_stimuli SELECT * FROM stimuli;
DROP TABLE stimuli;
ALTER TABLE new_stimuli RENAME TO stimuli;
CREATE INDEX stimuli_by_target ON stimuli (set_id, target, image_id);

-- Format 1 had no fields, so what now looks like one in a stored protocol must stay text.
UPDATE sessions SET protocol_text = protocol_text || char(10) || '#> no fields' || char(10)
WHERE protocol_text GLOB '*$[^0-9 ]*';

ALTER TABLE sessions ADD ended_early INTEGER NOT NULL DEFAULT 0; -- by its criterion or its reversals
ALTER TABLE trials ADD track TEXT; -- the run of a procedure that set its level
ALTER TABLE trials ADD level TEXT;
ALTER TABLE trials ADD jittered_frames TEXT;

-- These two repeat what phases and trial_images hold, so that an export need not look there.
ALTER TABLE trials ADD overrun_frames INTEGER;
ALTER TABLE trials ADD random_images TEXT;
UPDATE trials AS t SET
    overrun_frames = (SELECT frames - planned_frames FROM phases
        WHERE (session_id, trial, position) = (t.session_id, t.trial, 0)),
    random_images = (SELECT group_concat(hash, ' ') FROM trial_images AS x
        JOIN stimuli AS m ON m.id = x.stimulus_id JOIN images AS i ON i.id = m.image_id
        WHERE (x.session_id, x.trial) = (t.session_id, t.trial));

ALTER TABLE calibrations ADD merged INTEGER NOT NULL DEFAULT 0; -- so no session here may use it
CREATE INDEX runs_by_session ON runs (session_id);

-- Rows are only ever added. The latest 'exclude' or 'include' that covers a trial holds for it.
CREATE TABLE notes (
    id INTEGER PRIMARY KEY,
    date TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('note', 'exclude', 'include')),
    observer_id INTEGER REFERENCES observers, -- NULL for the whole study
    session_id INTEGER REFERENCES sessions, -- NULL for all of the observer's
    first_trial INTEGER NOT NULL,
    last_trial INTEGER NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX notes_by_observer ON notes (observer_id, date);

-- All that is left of an observer who has withdrawn, so that no merge brings them back.
CREATE TABLE withdrawals (
    code_hash TEXT PRIMARY KEY, -- SHA-256 of the code in lower case
    date TEXT NOT NULL
);

CREATE TABLE naturalness (
    id INTEGER PRIMARY KEY,
    stimulus_set TEXT NOT NULL COLLATE NOCASE,
    date TEXT NOT NULL,
    result TEXT NOT NULL, -- JSON
    examples TEXT NOT NULL -- bytes [examples][classes][16][16], in base 64
);
