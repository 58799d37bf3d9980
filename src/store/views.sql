-- The views hold no data, so each upgrade creates them again. Those named *_log are a stable interface,
-- which docs/data.md explains. trial_log is generated from the table in trial_columns.c.

-- Texts are numbered in the order of their first use, separately for each kind of observer.
CREATE VIEW part_versions AS
SELECT protocol, protocol_text, kind,
    row_number() OVER (PARTITION BY protocol, kind ORDER BY min(r.sequence), min(s.id)) AS version
FROM sessions AS s
JOIN observers AS o ON o.id = s.observer_id
LEFT JOIN runs AS r ON r.session_id = s.id
GROUP BY protocol, kind, protocol_text;

CREATE VIEW flip_log AS
SELECT code AS observer, protocol, number AS session, f.trial, flip, refresh, time_ns, source, trusted,
    trigger_ns,
    (SELECT name FROM phases AS p WHERE (p.session_id, p.trial) = (f.session_id, f.trial)
        AND first_flip <= flip ORDER BY position DESC) AS phase
FROM observers AS o
CROSS JOIN sessions AS s ON s.observer_id = o.id
CROSS JOIN flips AS f ON f.session_id = s.id;

CREATE VIEW key_log AS
SELECT code AS observer, protocol, number AS session, trial, position, key, role, time_ns, source
FROM observers AS o
CROSS JOIN sessions AS s ON s.observer_id = o.id
CROSS JOIN keys AS k ON k.session_id = s.id;

CREATE VIEW gaze_log AS
SELECT code AS observer, protocol, number AS session, trial, sample, time_ns, clock_offset_ns, x, y, pupil
FROM observers AS o
CROSS JOIN sessions AS s ON s.observer_id = o.id
CROSS JOIN gaze_samples AS g ON g.session_id = s.id;

CREATE VIEW sound_log AS
SELECT code AS observer, protocol, number AS session, a.trial, position, item, phase, due_ns, a.onset_ns,
    (a.onset_ns - t.onset_ns) / 1e6 AS onset_ms, duration_ns / 1e6 AS duration_ms, source, fault
FROM observers AS o
CROSS JOIN sessions AS s ON s.observer_id = o.id
CROSS JOIN sounds AS a ON a.session_id = s.id
CROSS JOIN trials AS t ON (t.session_id, t.trial) = (a.session_id, a.trial);

CREATE VIEW marker_log AS
SELECT o.code AS observer, protocol, number AS session, trial, position, m.code, m.kind, m.name, time_ns, pulse_ns
FROM observers AS o
CROSS JOIN sessions AS s ON s.observer_id = o.id
CROSS JOIN markers AS m ON m.session_id = s.id;

-- A simulation counts as one sitting, however often it was resumed.
CREATE VIEW part_sittings AS
SELECT code AS observer, protocol, number AS session, r.session_id, r.id AS run_id,
    CAST(iif(kind = 'simulated', 1, (SELECT count(*) FROM runs WHERE session_id = s.id AND id <= r.id)) AS INTEGER)
        AS sitting
FROM observers AS o
CROSS JOIN sessions AS s ON s.observer_id = o.id
CROSS JOIN runs AS r ON r.session_id = s.id;

CREATE VIEW gaze_calibration_log AS
SELECT observer, protocol, session, sitting, position, time_ns, source, eye, method, mean_error_deg,
    max_error_deg, passed
FROM part_sittings CROSS JOIN gaze_calibrations USING (run_id);

CREATE VIEW scanner_log AS
SELECT observer, protocol, session, sitting, pulse, time_ns
FROM part_sittings CROSS JOIN scanner_pulses USING (run_id);

CREATE VIEW response_log AS
SELECT code AS observer, protocol, number AS session, trial, position, x.name, type, is_main AS main, value, target,
    correct, error, ((time_ns - onset_ns + 500) / 1000) / 1e3 AS rt_ms, ((duration_ns + 500) / 1000) / 1e3 AS duration_ms,
    x AS x_px, y AS y_px, onset_ns, time_ns, source
FROM observers AS o
CROSS JOIN sessions AS s ON s.observer_id = o.id
CROSS JOIN responses AS x ON x.session_id = s.id;

CREATE VIEW hold_log AS
SELECT code AS observer, protocol, number AS session, h.trial, h.position, h.name, h.value,
    ((start_ns - onset_ns + 500) / 1000) / 1e3 AS start_ms, ((end_ns - start_ns + 500) / 1000) / 1e3 AS duration_ms,
    truncated, start_ns, end_ns
FROM observers AS o
CROSS JOIN sessions AS s ON s.observer_id = o.id
CROSS JOIN holds AS h ON h.session_id = s.id
CROSS JOIN responses AS x ON (x.session_id, x.trial, x.name) = (s.id, h.trial, h.name);

CREATE VIEW frame_log AS
SELECT code AS observer, protocol, number AS session, trial, flip, time_ns, mouse_x, mouse_y, gaze_x, gaze_y,
    gaze_age_ns, value, text
FROM observers AS o
CROSS JOIN sessions AS s ON s.observer_id = o.id
CROSS JOIN frame_inputs AS f ON f.session_id = s.id
CROSS JOIN flips USING (session_id, trial, flip)
WHERE coalesce(mouse_x, gaze_x, value, text) IS NOT NULL;

CREATE VIEW session_log AS
SELECT
    s.id, code AS observer, kind, s.protocol, number AS session, name AS session_name, practice,
    (SELECT started FROM runs WHERE session_id = s.id ORDER BY id) AS started,
    (SELECT count(*) FROM slots WHERE session_id = s.id) AS planned,
    (SELECT count(*) FROM trials WHERE session_id = s.id) AS trials,
    (SELECT count(*) FROM trials WHERE session_id = s.id AND void_reason IS NULL) AS valid,
    (SELECT count(response) FROM trials WHERE session_id = s.id AND void_reason IS NULL) AS answered,
    (SELECT count(*) FROM trials JOIN stimuli AS m ON m.id = stimulus_id
        WHERE session_id = s.id AND void_reason IS NULL AND iif(trial_target IS NULL, response = target, is_correct))
        AS correct,
    ended_early,
    ended_early OR (SELECT count(*) FROM trials WHERE session_id = s.id AND (void_reason IS NULL OR NOT make_up))
        >= (SELECT count(*) FROM slots WHERE session_id = s.id) AS complete,
    abandoned,
    (SELECT count(iif(trial_target IS NULL, response = target, is_correct))
        FROM trials JOIN stimuli AS m ON m.id = stimulus_id WHERE session_id = s.id AND void_reason IS NULL) AS judged
FROM sessions AS s
JOIN observers AS o ON o.id = s.observer_id;

CREATE VIEW note_log AS
SELECT date, n.kind, code AS observer, protocol, number AS session,
    nullif(first_trial, 0) AS first_trial, iif(first_trial, last_trial, NULL) AS last_trial, text
FROM notes AS n
LEFT JOIN observers AS o ON o.id = n.observer_id
LEFT JOIN sessions AS s ON s.id = n.session_id
ORDER BY n.sequence, n.id;
