create table cards (
  namespace   text not null,
  name        text not null,
  text        text,
  uid         text,
  labels      text,
  annotations text,
  finalizers  text,
  owners      text,
  managers    text,
  deleted     timestamp,
  primary key (namespace, name)
);
