-- Only a role that may drop triggers can see them, so crisp asks through this when they were made.
CREATE FUNCTION IF NOT EXISTS {function}(of_table varbinary(256))
RETURNS varchar(64) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin READS SQL DATA SQL SECURITY DEFINER
RETURN (
  SELECT CASE count(*) WHEN 4 THEN concat(
    coalesce((SELECT unix_timestamp(create_time) FROM information_schema.tables
              WHERE table_schema = DATABASE() AND table_name = 'crisp_kinds'), 0),
    '/', coalesce(sum(unix_timestamp(created)), 0)) END
  FROM information_schema.triggers
  -- By any other columns, MariaDB would open this table's namesake in every database, and fail on one under DDL.
  WHERE event_object_schema = DATABASE() AND event_object_table = of_table
    AND LOCATE('{prefix}_', trigger_name) = 1);
