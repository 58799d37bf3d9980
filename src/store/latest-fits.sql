-- The members of StoredFits, for the observer ?1. Of a model's fits, the last one listed is parsed.
SELECT kind, source,
    (SELECT count(*) FROM fit_trials WHERE data_id = d.id),
    (SELECT count(*) FROM fit_trials WHERE data_id = d.id AND part = 'test' GROUP BY response ORDER BY 1 DESC),
    (SELECT json_group_object(model, json_set(result, '$.weights', weights))
        FROM (SELECT * FROM fits WHERE data_id = d.id ORDER BY sequence, id)),
    id,
    (SELECT iif(count(DISTINCT protocol) = 1, min(protocol), NULL) FROM fit_trials WHERE data_id = d.id)
FROM fit_data AS d
WHERE id = (SELECT data_id FROM fits AS f JOIN fit_data ON fit_data.id = data_id
    WHERE subject = ?1 AND kind != 'truth' ORDER BY sequence DESC, f.id DESC)
