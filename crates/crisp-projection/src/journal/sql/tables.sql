-- One row for each kind. Whoever holds its lock may issue versions.
CREATE TABLE IF NOT EXISTS {kinds} (
  id          bigint NOT NULL PRIMARY KEY,
  name        {text} NOT NULL,
  format      integer NOT NULL,
  state       varchar(10) NOT NULL,
  signature   bigint NOT NULL,
  options     bigint NOT NULL,
  fingerprint {text},
  retention   bigint NOT NULL,
  installed   bigint NOT NULL,
  resets      bigint NOT NULL,
  base        bigint NOT NULL,
  oldest      bigint NOT NULL,
  version     bigint NOT NULL
){table_options};

-- What Kubernetes keeps of an object and the table has no room for.
CREATE TABLE IF NOT EXISTS {objects} (
  kind        bigint NOT NULL,
  row_key     {key_type} NOT NULL,
  version     bigint NOT NULL,
  digest      bigint,
  links       bigint,
{record_columns}
  PRIMARY KEY (kind, row_key)
){table_options};

-- The versions that a watch can resume from.
CREATE TABLE IF NOT EXISTS {events} (
  kind        bigint NOT NULL,
  version     bigint NOT NULL,
  row_key     {key_type} NOT NULL,
  op          char(1) NOT NULL,
  old_labels  {text},
{record_columns}
  PRIMARY KEY (kind, version)
){table_options};
