select cast(table_name as binary) from information_schema.tables where table_schema = database()
union all select cast(routine_name as binary) from information_schema.routines where routine_schema = database()
union all select cast(trigger_name as binary) from information_schema.triggers where trigger_schema = database()
order by 1
