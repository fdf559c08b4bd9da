-- The changes that have no version yet.
CREATE TABLE IF NOT EXISTS {entries} (
  id      bigint NOT NULL AUTO_INCREMENT PRIMARY KEY,
  kind    bigint NOT NULL,
  row_key {key_type} NOT NULL,
  op      char(1) NOT NULL,
  KEY by_kind (kind),
  KEY by_key (row_key)
){table_options};

-- Only a role that may drop triggers can see them, so crisp asks through this.
CREATE FUNCTION IF NOT EXISTS {function}(of_table varbinary(256), prefix varbinary(64))
RETURNS integer READS SQL DATA SQL SECURITY DEFINER
RETURN (
  SELECT count(*) FROM information_schema.triggers
  WHERE trigger_schema = DATABASE() AND CAST(event_object_table AS BINARY) = of_table
    AND LEFT(CAST(trigger_name AS BINARY), LENGTH(prefix)) = prefix);

-- So that reading the table locks none of its rows.
SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;
