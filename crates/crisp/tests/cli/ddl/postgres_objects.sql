select relname from pg_class where relnamespace = 'public'::regnamespace
union all select proname from pg_proc where pronamespace = 'public'::regnamespace
union all select tgname from pg_trigger
order by 1
