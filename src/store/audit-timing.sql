-- A sentence for each valid trial of session ?1 that its flips or keys contradict. Before format 4, which
-- marks them, the phases up to position ?2 must have lasted as planned; formats 1 and 2 let the first overrun.
WITH spans AS (
    SELECT p.trial, name, planned_frames,
        start.trusted AND next.trusted AS trusted,
        next.refresh - start.refresh AS frames,
        next.time_ns - start.time_ns AS duration_ns,
        json_extract(display, '$.period_ns') AS period_ns
    FROM (SELECT *, lead(first_flip) OVER (PARTITION BY trial ORDER BY position) AS next_flip
          FROM phases WHERE session_id = ?1) AS p
    JOIN trials AS t ON (t.session_id, t.trial) = (?1, p.trial)
    JOIN runs AS r ON r.id = run_id
    LEFT JOIN flips AS start ON (start.session_id, start.trial, start.flip) = (?1, p.trial, first_flip)
    LEFT JOIN flips AS next ON (next.session_id, next.trial, next.flip) = (?1, p.trial, next_flip)
    WHERE void_reason IS NULL AND ifnull(is_exact, position BETWEEN iif(format < 3, 1, 0) AND ?2)
), faults AS (
    SELECT trial, printf('its phase ''%s'' did not last %d trusted refreshes', name, planned_frames) AS fault
    FROM spans
    WHERE frames IS NOT planned_frames OR NOT trusted
        OR abs(duration_ns - frames * period_ns) > min(period_ns / 4, 1500000) + duration_ns / 1000
    UNION ALL
    SELECT trial, 'its phases are missing' FROM trials AS t
    WHERE session_id = ?1 AND void_reason IS NULL
        AND (SELECT iif(count(spec_index), count(*) <= max(position) OR count(*) < 2 OR count(frames) = count(*), count(*) <= ?2 + 1)
            FROM phases WHERE (session_id, trial) = (?1, t.trial))
    UNION ALL
    SELECT trial, 'its answer and its key events disagree' FROM trials AS t JOIN runs AS r ON r.id = run_id
    WHERE t.session_id = ?1 AND void_reason IS NULL
        AND (response_ns < onset_ns AND format < 4 OR response_ns IS NOT iif(format < 4,
            (SELECT time_ns FROM keys WHERE (session_id, trial, role) = (?1, t.trial, 'answer')),
            (SELECT time_ns FROM responses WHERE (session_id, trial) = (?1, t.trial) AND is_main)))
    UNION ALL
    SELECT DISTINCT trial, 'its responses and its key events disagree' FROM (
        SELECT trial, time_ns, 1 AS sign FROM responses
        WHERE session_id = ?1 AND type NOT IN ('hold', 'gaze') AND source != 'deadline'
        UNION ALL SELECT trial, time_ns, -1 FROM keys WHERE session_id = ?1 AND role = 'answer')
    WHERE trial IN (SELECT trial FROM trials AS t JOIN runs AS r ON r.id = run_id
        WHERE t.session_id = ?1 AND void_reason IS NULL AND format >= 4)
    GROUP BY trial, time_ns HAVING sum(sign) != 0
    UNION ALL
    SELECT max(trial), 'trials before it are missing' FROM trials WHERE session_id = ?1
    GROUP BY session_id HAVING max(trial) != count(*)
)
SELECT printf('%s, %s, session %d, trial %d: %s', code, protocol, number, trial, fault)
FROM faults, sessions AS s JOIN observers AS o ON o.id = observer_id WHERE s.id = ?1
