create table entries (
  team    varchar(63) not null,
  ref     varchar(63) primary key,
  uid     varchar(63) not null,
  tier    varchar(63) not null,
  -- The token of the last write.
  writer  varchar(63) not null,
  -- A JSON array of tokens.
  trace   text not null,
  version bigint not null default 0
);

-- Filled by triggers, so it holds exactly what was committed. Versions are taken in commit order,
-- which a resume from the database needs.
create table revisions (
  team    varchar(63) not null,
  ref     varchar(63) not null,
  uid     varchar(63) not null,
  tier    varchar(63) not null,
  writer  varchar(63) not null,
  trace   text not null,
  version bigint primary key,
  verb    varchar(6) not null
);
