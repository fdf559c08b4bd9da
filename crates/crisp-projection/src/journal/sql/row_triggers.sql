CREATE TRIGGER IF NOT EXISTS {schema}{prefix}_insert AFTER INSERT ON {table} FOR EACH ROW{begin}
  INSERT INTO {entries} (kind, row_key, op) VALUES ({kind}, {new_key}, 'i'){end};

CREATE TRIGGER IF NOT EXISTS {schema}{prefix}_delete AFTER DELETE ON {table} FOR EACH ROW{begin}
  INSERT INTO {entries} (kind, row_key, op) VALUES ({kind}, {old_key}, 'd'){if_back}{end};
