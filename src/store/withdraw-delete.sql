-- Deletes what withdraw-mark.sql has listed, and records the withdrawal.

DELETE FROM flips WHERE session_id IN removed_sessions;
DELETE FROM keys WHERE session_id IN removed_sessions;
DELETE FROM gaze_samples WHERE session_id IN removed_sessions;
DELETE FROM sounds WHERE session_id IN removed_sessions;
DELETE FROM markers WHERE session_id IN removed_sessions;
DELETE FROM frame_inputs WHERE session_id IN removed_sessions;
DELETE FROM holds WHERE session_id IN removed_sessions;
DELETE FROM responses WHERE session_id IN removed_sessions;
DELETE FROM response_columns WHERE session_id IN removed_sessions;
DELETE FROM phases WHERE session_id IN removed_sessions;
DELETE FROM trial_images WHERE session_id IN removed_sessions;
DELETE FROM trials WHERE session_id IN removed_sessions;
DELETE FROM variable_names WHERE session_id IN removed_sessions;
DELETE FROM slots WHERE session_id IN removed_sessions;
DELETE FROM events WHERE run_id IN (SELECT id FROM runs WHERE session_id IN removed_sessions);
DELETE FROM gaze_calibrations WHERE run_id IN (SELECT id FROM runs WHERE session_id IN removed_sessions);
DELETE FROM scanner_pulses WHERE run_id IN (SELECT id FROM runs WHERE session_id IN removed_sessions);
DELETE FROM runs WHERE session_id IN removed_sessions;
DELETE FROM checks WHERE id IN removed_checks AND id NOT IN (SELECT ifnull(check_id, 0) FROM runs);
DELETE FROM notes WHERE observer_id IN removed_observers;
DELETE FROM sessions WHERE id IN removed_sessions;
DELETE FROM observers WHERE id IN removed_observers;

DELETE FROM fits WHERE data_id IN removed_data;
DELETE FROM fit_trials WHERE data_id IN removed_data;
DELETE FROM fit_data WHERE id IN removed_data;
DELETE FROM weights WHERE hash NOT IN (
    SELECT weights FROM fits UNION SELECT ifnull(json_extract(simulation, '$.weights'), '') FROM observers);
DELETE FROM naturalness WHERE stimulus_set IN removed_set_names;

-- Stimuli that someone else was shown are that person's data now, so their set only loses its name.
CREATE TEMP TABLE shared_sets AS SELECT DISTINCT set_id FROM stimuli WHERE set_id IN removed_sets
    AND id IN (SELECT stimulus_id FROM slots UNION SELECT stimulus_id FROM trial_images);
UPDATE stimulus_sets SET name = 'optimized-for-someone-withdrawn-' || id WHERE id IN shared_sets;
DELETE FROM removed_sets WHERE set_id IN shared_sets;
DELETE FROM stimuli WHERE set_id IN removed_sets;
DELETE FROM stimulus_sets WHERE id IN removed_sets;
DELETE FROM images WHERE id NOT IN (SELECT ifnull(image_id, 0) FROM stimuli);

-- A study's records share a salt, so that testing a code against all of them takes one slow hash.
CREATE TEMP TABLE new_salt AS
SELECT ifnull(min(code_hash), make_salt(hex(randomblob(16)))) AS salt FROM withdrawals;
INSERT OR IGNORE INTO withdrawals
SELECT salted_hash(sha256(fold(code)), salt), date FROM removed_codes, new_salt, request;
