-- The shared tables go only if no kind is left.
DO {tag}
BEGIN
  PERFORM set_config('lock_timeout', '10s', true);
  LOCK TABLE {kinds};
  IF NOT EXISTS (SELECT 1 FROM {kinds}) THEN
    DROP TABLE {entries}, {events}, {objects}, {kinds};
    DROP SEQUENCE IF EXISTS {lastval};
  END IF;
END
{tag};
