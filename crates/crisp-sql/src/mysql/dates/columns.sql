SELECT column_name, data_type IN ('date', 'datetime', 'timestamp')
FROM information_schema.columns
WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ?
ORDER BY ordinal_position
