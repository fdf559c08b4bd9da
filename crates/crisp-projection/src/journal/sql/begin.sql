INSERT INTO {kinds}
  (id, name, format, state, signature, options, retention, installed, resets, base, oldest, version)
SELECT {kind}, {name}, {format}, 'installing', 0, 0, 0, {clock}, -1, 0, 0, 0
FROM (SELECT 1 AS one) AS once
WHERE NOT EXISTS (SELECT 1 FROM {kinds} WHERE id = {kind});

-- Changes may have been missed unless the triggers are as they were made.
UPDATE {kinds} SET state = 'installing'
WHERE id = {kind} AND NOT ({is_intact});
