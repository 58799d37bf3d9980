-- The members of SessionInfo, for the observer ?1 or (NULL) for all.
SELECT l.id, observer, l.kind, l.protocol, session, session_name, l.practice, l.started,
    planned, trials, valid, answered, correct, l.ended_early, complete, l.abandoned,
    s.protocol_text, v.version, first_run.sequence, first_run.format,
    last_run.display, last_run.schedule, last_run.calibration_id, s.observer_number, judged
FROM session_log AS l
JOIN sessions AS s USING (id)
JOIN part_versions AS v ON (v.protocol, v.protocol_text, v.kind) = (s.protocol, s.protocol_text, l.kind)
LEFT JOIN runs AS first_run ON first_run.id = (SELECT min(id) FROM runs WHERE session_id = s.id)
LEFT JOIN runs AS last_run ON last_run.id = (SELECT max(id) FROM runs WHERE session_id = s.id)
WHERE ?1 IS NULL OR is_same_name(observer, ?1)
ORDER BY observer, l.protocol, session
