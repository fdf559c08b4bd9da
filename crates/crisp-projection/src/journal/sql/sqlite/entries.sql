-- SQLite has one writer, so an entry gets its version at once and is never stored. No statement
-- below can conflict, since the application's own OR IGNORE or OR REPLACE would apply to it.
CREATE VIEW IF NOT EXISTS crisp_entries AS SELECT NULL AS kind, NULL AS id, NULL AS row_key, NULL AS op WHERE 0;

-- An insert over a record is a REPLACE, which fires no trigger for the row that it displaces.
CREATE TRIGGER IF NOT EXISTS crisp_entries_insert INSTEAD OF INSERT ON crisp_entries BEGIN
  UPDATE crisp_kinds SET version = max(version + 1, {clock})
  WHERE id = NEW.kind AND NEW.op IN ('i', 'd')
    AND EXISTS (SELECT 1 FROM crisp_objects WHERE kind = NEW.kind AND row_key = NEW.row_key);
  INSERT INTO crisp_events (kind, version, row_key, op, born, seed, generation,
                            deleted, labels, annotations, finalizers, owners, managers, status)
  SELECT k.id, k.version, o.row_key, 'd', o.born, o.seed, o.generation,
         o.deleted, o.labels, o.annotations, o.finalizers, o.owners, o.managers, o.status
  FROM crisp_kinds AS k, crisp_objects AS o
  WHERE k.id = NEW.kind AND NEW.op IN ('i', 'd') AND o.kind = NEW.kind AND o.row_key = NEW.row_key;
  DELETE FROM crisp_objects WHERE NEW.op IN ('i', 'd') AND kind = NEW.kind AND row_key = NEW.row_key;

  UPDATE crisp_kinds SET version = max(version + 1, {clock})
  WHERE id = NEW.kind AND NEW.op <> 'd';
  UPDATE crisp_objects SET version = (SELECT version FROM crisp_kinds WHERE id = NEW.kind)
  WHERE kind = NEW.kind AND row_key = NEW.row_key;
  -- An update with no record is taken for one by another trigger of an insert, whose entry is to come.
  INSERT INTO crisp_objects (kind, row_key, version, born, generation)
  SELECT id, NEW.row_key, version, CASE NEW.op WHEN 'i' THEN version END, 1 - max(resets, 0)
  FROM crisp_kinds
  WHERE id = NEW.kind AND NEW.op NOT IN ('d', 'u')
    AND NOT EXISTS (SELECT 1 FROM crisp_objects WHERE kind = NEW.kind AND row_key = NEW.row_key);
  INSERT INTO crisp_events (kind, version, row_key, op, born, seed, generation)
  SELECT kind, version, row_key, CASE NEW.op WHEN 'u' THEN 'm' ELSE 'a' END, born, seed, generation
  FROM crisp_objects WHERE kind = NEW.kind AND row_key = NEW.row_key;
END;

-- Each new event discards a few old ones.
CREATE TRIGGER IF NOT EXISTS crisp_events_insert AFTER INSERT ON crisp_events
WHEN (SELECT min(version) FROM crisp_events WHERE kind = NEW.kind)
     < NEW.version - (SELECT retention FROM crisp_kinds WHERE id = NEW.kind) BEGIN
  UPDATE crisp_kinds SET oldest = max(oldest, (
    SELECT max(version) FROM (
      SELECT version FROM crisp_events
      WHERE kind = NEW.kind AND version < NEW.version - (SELECT retention FROM crisp_kinds WHERE id = NEW.kind)
      ORDER BY version LIMIT 8)))
  WHERE id = NEW.kind;
  DELETE FROM crisp_events
  WHERE kind = NEW.kind AND version <= (SELECT oldest FROM crisp_kinds WHERE id = NEW.kind);
END;
