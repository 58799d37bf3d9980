-- Adds the study attached as `other`. Each map_ table takes its ids to ours. A row in `conflicts` makes the
-- caller undo it all.

CREATE TEMP TABLE conflicts (message TEXT);

-- Names take our spelling. `other` is a temporary copy.
CREATE TEMP VIEW our_codes AS
SELECT code FROM main.observers WHERE kind != 'demo'
UNION SELECT subject FROM main.fit_data WHERE kind != 'truth';
CREATE TEMP VIEW their_codes AS
SELECT code FROM other.observers WHERE kind != 'demo'
UNION SELECT subject FROM other.fit_data WHERE kind != 'truth';
CREATE TEMP TABLE spellings AS
SELECT 'observer' AS kind, t.code AS old, o.code AS new
FROM their_codes AS t JOIN our_codes AS o ON fold(o.code) = fold(t.code) WHERE t.code NOT IN our_codes
UNION SELECT 'protocol', t.protocol, o.protocol
FROM (SELECT DISTINCT protocol FROM other.sessions) AS t
JOIN (SELECT DISTINCT protocol FROM main.sessions) AS o ON fold(o.protocol) = fold(t.protocol)
WHERE t.protocol NOT IN (SELECT protocol FROM main.sessions)
UNION SELECT 'set', t.name, o.name
FROM other.stimulus_sets AS t JOIN main.stimulus_sets AS o ON fold(o.name) = fold(t.name)
WHERE t.name NOT IN (SELECT name FROM main.stimulus_sets);
UPDATE OR IGNORE other.observers SET code = new FROM spellings AS x WHERE x.kind = 'observer' AND code = old;
UPDATE OR IGNORE other.fit_data AS d SET subject = new FROM spellings AS x
WHERE x.kind = iif(d.kind = 'truth', 'set', 'observer') AND subject = old;
UPDATE OR IGNORE other.sessions SET protocol = new FROM spellings WHERE kind = 'protocol' AND protocol = old;
UPDATE OR IGNORE other.stimulus_sets SET name = new FROM spellings WHERE kind = 'set' AND name = old;
UPDATE other.naturalness SET stimulus_set = new FROM spellings WHERE kind = 'set' AND stimulus_set = old;

-- Withdrawals. Each hash is slow, so our own codes are tested against new records only.
CREATE TEMP TABLE new_withdrawals AS
SELECT * FROM other.withdrawals WHERE code_hash NOT IN (SELECT code_hash FROM main.withdrawals);
INSERT INTO main.withdrawals SELECT * FROM new_withdrawals;
CREATE TEMP TABLE untested_codes AS
SELECT code, code_hash FROM our_codes, new_withdrawals
UNION SELECT code, code_hash FROM their_codes, main.withdrawals WHERE code NOT IN our_codes;
INSERT INTO conflicts
SELECT printf('''%s'' has withdrawn from one of the studies; withdraw them from the other too', code)
FROM untested_codes WHERE is_hash_of_code(code_hash, code);

-- Stimuli. Each release has its own built-in demo sets, so one that only `demo` has shown is left out.
WITH shown AS (
    SELECT set_id FROM (
        SELECT session_id, stimulus_id FROM other.slots UNION SELECT session_id, stimulus_id FROM other.trial_images)
    JOIN other.stimuli AS t ON t.id = stimulus_id
    JOIN other.sessions AS s ON s.id = session_id
    JOIN other.observers AS o ON o.id = observer_id WHERE kind != 'demo'),
unused AS (
    SELECT id FROM other.stimulus_sets
    WHERE name IN ('demo', 'demo-masks') AND name IN (SELECT name FROM main.stimulus_sets) AND id NOT IN shown)
DELETE FROM other.stimuli WHERE set_id IN unused AND json_extract(fields, '$.generator') IS NOT NULL;
INSERT OR IGNORE INTO main.images (hash, pgm) SELECT hash, pgm FROM other.images ORDER BY id;
INSERT OR IGNORE INTO main.stimulus_sets (name, columns) SELECT name, columns FROM other.stimulus_sets ORDER BY id;
UPDATE main.stimulus_sets AS m SET columns = (
    SELECT json_group_array(value) FROM (
        SELECT value FROM json_each(m.columns) UNION ALL
        SELECT value FROM json_each(o.columns) WHERE value NOT IN (SELECT value FROM json_each(m.columns))))
FROM other.stimulus_sets AS o WHERE o.name = m.name AND o.columns != m.columns;

CREATE TEMP TABLE their_stimuli AS
SELECT s.id, g.id AS set_id, g.name, i.id AS image_id, file, target, fields, conversion
FROM other.stimuli AS s
JOIN main.stimulus_sets AS g ON g.name = (SELECT name FROM other.stimulus_sets WHERE id = s.set_id)
LEFT JOIN main.images AS i ON i.hash = (SELECT hash FROM other.images WHERE id = s.image_id);
UPDATE their_stimuli AS t SET file = m.file FROM main.stimuli AS m
WHERE (m.set_id, m.image_id) = (t.set_id, t.image_id) AND m.file != t.file AND nfc(m.file) = nfc(t.file);
CREATE INDEX temp.their_stimuli_by_file ON their_stimuli (set_id, file);

INSERT INTO conflicts
SELECT printf('''%s'' in the set ''%s'' differs', t.file, t.name)
FROM main.stimuli AS m JOIN their_stimuli AS t USING (set_id, file)
WHERE iif(m.image_id IS t.image_id,
    (m.target, json_remove(m.fields, '$.target')) IS NOT (t.target, json_remove(t.fields, '$.target')),
    NOT EXISTS (SELECT 1 FROM their_stimuli AS u WHERE (u.set_id, u.file, u.image_id) IS (m.set_id, m.file, m.image_id))
    AND NOT EXISTS (SELECT 1 FROM main.stimuli AS n WHERE (n.set_id, n.image_id, n.file) IS (t.set_id, t.image_id, t.file)));
INSERT INTO conflicts
SELECT printf('the set ''%s'' was generated in another way', t.name)
FROM (SELECT * FROM their_stimuli WHERE conversion = 'generated' GROUP BY set_id) AS t
JOIN main.stimuli AS m ON m.id = (SELECT id FROM main.stimuli WHERE set_id = t.set_id)
WHERE json_extract(m.fields, '$.generator', '$.originals', '$.seed', '$.method', '$.steps')
    != json_extract(t.fields, '$.generator', '$.originals', '$.seed', '$.method', '$.steps');

INSERT INTO main.stimuli (set_id, image_id, file, target, fields, conversion)
SELECT set_id, image_id, file, target, fields, conversion FROM their_stimuli AS t
WHERE NOT EXISTS (SELECT 1 FROM main.stimuli AS m WHERE (m.set_id, m.image_id, m.file) IS (t.set_id, t.image_id, t.file))
ORDER BY id;
CREATE TEMP TABLE map_stimuli (old INTEGER PRIMARY KEY, new);
INSERT INTO map_stimuli SELECT t.id, m.id FROM their_stimuli AS t
JOIN main.stimuli AS m ON (m.set_id, m.image_id, m.file) IS (t.set_id, t.image_id, t.file);

-- Calibrations and checks
INSERT INTO main.calibrations (monitor, mode, date, synthetic, readings, fit, merged)
SELECT monitor, mode, date, synthetic, readings, fit, 1 FROM other.calibrations
WHERE (readings, fit) NOT IN (SELECT readings, fit FROM main.calibrations) ORDER BY id;
CREATE TEMP TABLE map_calibrations AS SELECT o.id AS old, min(m.id) AS new
FROM other.calibrations AS o JOIN main.calibrations AS m USING (readings, fit) GROUP BY o.id;
INSERT INTO main.verifications (calibration_id, date, passed, result, merged)
SELECT new, date, passed, result, 1 FROM other.verifications JOIN map_calibrations ON old = calibration_id
WHERE (new, date, result) NOT IN (SELECT calibration_id, date, result FROM main.verifications) ORDER BY id;

INSERT INTO main.checks (date, form, passed, findings)
SELECT date, form, passed, findings FROM other.checks
WHERE (date, form, findings) NOT IN (SELECT date, form, findings FROM main.checks) ORDER BY id;
CREATE TEMP TABLE map_checks AS SELECT o.id AS old, min(m.id) AS new
FROM other.checks AS o JOIN main.checks AS m USING (date, form, findings) GROUP BY o.id;

-- Observers and sessions
INSERT OR IGNORE INTO main.weights SELECT * FROM other.weights;
INSERT OR IGNORE INTO main.observers (code, kind, simulation)
SELECT code, kind, simulation FROM other.observers WHERE kind != 'demo' ORDER BY id;
INSERT INTO conflicts SELECT printf('''%s'' is another kind of observer', code)
FROM other.observers AS o JOIN main.observers AS m USING (code)
WHERE (o.kind, o.simulation) IS NOT (m.kind, m.simulation) AND o.kind != 'demo';
CREATE TEMP TABLE map_observers AS SELECT o.id AS old, m.id AS new
FROM other.observers AS o JOIN main.observers AS m USING (code) WHERE o.kind != 'demo';

CREATE TEMP TABLE known_sessions AS SELECT id FROM main.sessions;
INSERT OR IGNORE INTO main.sessions
    (observer_id, protocol, number, name, practice, make_up, seed, protocol_text, derived_seed, observer_number)
SELECT new, protocol, number, name, practice, make_up, seed, protocol_text, derived_seed, observer_number
FROM other.sessions JOIN map_observers ON old = observer_id ORDER BY id;
CREATE TEMP TABLE map_sessions (old INTEGER PRIMARY KEY, new, label);
INSERT INTO map_sessions
SELECT o.id, m.id, printf('session %d of ''%s'' in ''%s''', o.number,
    (SELECT code FROM main.observers WHERE id = new), o.protocol)
FROM other.sessions AS o JOIN map_observers ON old = o.observer_id
JOIN main.sessions AS m ON (m.observer_id, m.protocol, m.number) = (new, o.protocol, o.number);
UPDATE main.sessions SET ended_early = 1
WHERE id IN (SELECT new FROM map_sessions JOIN other.sessions ON id = old WHERE ended_early);
UPDATE main.sessions AS m SET abandoned = o.abandoned FROM map_sessions JOIN other.sessions AS o ON o.id = old
WHERE m.id = new AND o.abandoned IS NOT NULL AND (m.abandoned IS NULL OR o.abandoned < m.abandoned);
UPDATE main.sessions AS m SET file_path = o.file_path, file_text = o.file_text
FROM map_sessions JOIN other.sessions AS o ON o.id = old
WHERE m.id = new AND (SELECT count(*) FROM other.runs WHERE session_id = old)
    > (SELECT count(*) FROM main.runs WHERE session_id = new);
INSERT OR IGNORE INTO main.variable_names
SELECT new, name FROM other.variable_names JOIN map_sessions ON old = session_id;

INSERT INTO main.slots
SELECT s.new, slot, m.new, seed FROM other.slots
JOIN map_sessions AS s ON s.old = session_id JOIN map_stimuli AS m ON m.old = stimulus_id
WHERE s.new NOT IN known_sessions;

-- A sitting is known by its ordinal in its session, since a session goes on in one copy at a time.
CREATE TEMP VIEW their_runs AS
SELECT r.*, new, label, row_number() OVER (PARTITION BY session_id ORDER BY id) AS ordinal
FROM other.runs AS r JOIN map_sessions ON old = session_id;
CREATE TEMP VIEW our_runs AS
SELECT *, row_number() OVER (PARTITION BY session_id ORDER BY id) AS ordinal FROM main.runs;
INSERT INTO conflicts
SELECT label || ' was run in both studies. If those are two people, they need two codes'
FROM their_runs AS o JOIN our_runs AS m ON (m.session_id, m.ordinal) = (o.new, o.ordinal)
WHERE (o.started, o.started_ns, o.display) != (m.started, m.started_ns, m.display);
INSERT INTO main.runs
    (session_id, started, started_ns, version, calibration_id, check_id, overrides, display, schedule, rig_text,
    format, sequence, right_calibration_id)
SELECT o.new, started, started_ns, version, (SELECT new FROM map_calibrations WHERE old = calibration_id),
    (SELECT new FROM map_checks WHERE old = check_id), overrides, display, schedule, rig_text, format, sequence,
    (SELECT new FROM map_calibrations WHERE old = right_calibration_id)
FROM their_runs AS o WHERE ordinal > (SELECT count(*) FROM main.runs WHERE session_id = o.new) ORDER BY o.id;
CREATE TEMP TABLE map_runs (old INTEGER PRIMARY KEY, new);
INSERT INTO map_runs SELECT o.id, m.id
FROM their_runs AS o JOIN our_runs AS m ON (m.session_id, m.ordinal) = (o.new, o.ordinal);
INSERT INTO main.events (run_id, time_ns, event, cause)
SELECT new, time_ns, event, cause FROM (
    SELECT *, row_number() OVER (PARTITION BY run_id ORDER BY id) AS ordinal FROM other.events
) JOIN map_runs ON old = run_id LEFT JOIN (SELECT run_id AS new, count(*) AS known_count FROM main.events GROUP BY run_id) USING (new)
WHERE ordinal > ifnull(known_count, 0) ORDER BY id;
INSERT OR IGNORE INTO main.gaze_calibrations
SELECT new, position, time_ns, source, eye, method, mean_error_deg, max_error_deg, passed, details
FROM other.gaze_calibrations JOIN map_runs ON old = run_id;
INSERT OR IGNORE INTO main.scanner_pulses
SELECT new, pulse, time_ns FROM other.scanner_pulses JOIN map_runs ON old = run_id;

-- Trials. A copy that was made during a run holds the current trial as begun; the finished one replaces that.
CREATE TEMP VIEW their_trials AS
SELECT s.new AS session_id, trial, r.new AS run_id, slot, m.new AS stimulus_id, seed, void_reason, response,
    timed_out, onset_ns, response_ns, key_clock, stimulus_frames, stimulus_ns, track, level, jittered_frames,
    overrun_frames, random_images, stimulus_seed, variables, trial_target, is_correct, response_cells
FROM other.trials AS t JOIN map_sessions AS s ON s.old = t.session_id
JOIN map_runs AS r ON r.old = t.run_id JOIN map_stimuli AS m ON m.old = t.stimulus_id;
INSERT INTO conflicts
SELECT printf('trial %d of %s differs', trial, (SELECT label FROM map_sessions WHERE new = session_id))
FROM their_trials AS o JOIN main.trials AS m USING (session_id, trial)
WHERE (o.run_id, o.stimulus_id, o.seed, o.stimulus_seed, o.variables)
        IS NOT (m.run_id, m.stimulus_id, m.seed, m.stimulus_seed, m.variables)
    OR o.void_reason IS NOT 'interrupted' AND m.void_reason IS NOT 'interrupted'
    AND (o.void_reason, o.response, o.onset_ns, o.response_ns, o.response_cells)
        IS NOT (m.void_reason, m.response, m.onset_ns, m.response_ns, m.response_cells);
CREATE TEMP TABLE new_trials AS
SELECT o.* FROM their_trials AS o LEFT JOIN main.trials AS m USING (session_id, trial)
WHERE m.trial IS NULL OR m.void_reason IS 'interrupted' AND o.void_reason IS NOT 'interrupted';
REPLACE INTO main.trials SELECT * FROM new_trials;

CREATE TEMP VIEW new_trial_keys AS
SELECT old AS session_id, trial, new FROM new_trials CROSS JOIN map_sessions ON new = new_trials.session_id;
REPLACE INTO main.trial_images SELECT f.new, trial, item, m.new
FROM new_trial_keys AS f CROSS JOIN other.trial_images USING (session_id, trial) JOIN map_stimuli AS m ON m.old = stimulus_id;
REPLACE INTO main.phases SELECT new, trial, position, name, first_flip, planned_frames, frames, spec_index, is_exact
FROM new_trial_keys CROSS JOIN other.phases USING (session_id, trial);
REPLACE INTO main.flips SELECT new, trial, flip, refresh, time_ns, source, trusted, trigger_ns
FROM new_trial_keys CROSS JOIN other.flips USING (session_id, trial);
REPLACE INTO main.keys SELECT new, trial, position, key, role, time_ns, source
FROM new_trial_keys CROSS JOIN other.keys USING (session_id, trial);
REPLACE INTO main.responses
SELECT new, trial, position, name, type, is_main, value, target, correct, error, onset_ns, time_ns, source, duration_ns, x, y
FROM new_trial_keys CROSS JOIN other.responses USING (session_id, trial);
REPLACE INTO main.holds SELECT new, trial, position, name, value, start_ns, end_ns, truncated
FROM new_trial_keys CROSS JOIN other.holds USING (session_id, trial);
REPLACE INTO main.frame_inputs SELECT new, trial, flip, mouse_x, mouse_y, gaze_x, gaze_y, gaze_age_ns, value, text,
    pixel_code
FROM new_trial_keys CROSS JOIN other.frame_inputs USING (session_id, trial);
INSERT OR IGNORE INTO main.response_columns SELECT new, name, position, type, unit, meaning
FROM other.response_columns JOIN map_sessions ON old = session_id;
REPLACE INTO main.gaze_samples SELECT new, trial, sample, time_ns, clock_offset_ns, x, y, pupil, raw_x, raw_y
FROM new_trial_keys CROSS JOIN other.gaze_samples USING (session_id, trial);
REPLACE INTO main.sounds SELECT new, trial, position, item, phase, due_ns, onset_ns, duration_ns, source, fault
FROM new_trial_keys CROSS JOIN other.sounds USING (session_id, trial);
REPLACE INTO main.markers SELECT new, trial, position, code, kind, name, time_ns, pulse_ns
FROM new_trial_keys CROSS JOIN other.markers USING (session_id, trial);

-- Notes and fits
INSERT INTO main.notes (date, kind, observer_id, session_id, first_trial, last_trial, text, sequence)
SELECT date, kind, o.new, s.new, first_trial, last_trial, text, sequence FROM other.notes
LEFT JOIN map_observers AS o ON o.old = observer_id LEFT JOIN map_sessions AS s ON s.old = session_id
WHERE (observer_id IS NULL OR o.new IS NOT NULL)
    AND (sequence, kind, ifnull(o.new, 0), ifnull(s.new, 0), first_trial, last_trial, text) NOT IN
    (SELECT sequence, kind, ifnull(observer_id, 0), ifnull(session_id, 0), first_trial, last_trial, text FROM main.notes)
ORDER BY id;

INSERT OR IGNORE INTO main.fit_data (subject, kind, source, hash)
SELECT subject, kind, source, hash FROM other.fit_data ORDER BY id;
CREATE TEMP TABLE map_data AS SELECT o.id AS old, m.id AS new
FROM other.fit_data AS o JOIN main.fit_data AS m USING (subject, kind, hash);
INSERT OR IGNORE INTO main.fit_trials SELECT new, position, protocol, session, trial, stimulus, response, part
FROM other.fit_trials JOIN map_data ON old = data_id;
INSERT INTO main.fits (data_id, model, date, version, result, weights, sequence)
SELECT new, model, date, version, result, weights, sequence FROM other.fits JOIN map_data ON old = data_id
WHERE (new, model, sequence, result) NOT IN (SELECT data_id, model, sequence, result FROM main.fits) ORDER BY id;

INSERT INTO main.naturalness (stimulus_set, date, result, examples, sequence)
SELECT stimulus_set, date, result, examples, sequence FROM other.naturalness
WHERE (sequence, result) NOT IN (SELECT sequence, result FROM main.naturalness) ORDER BY id;
