create schema "Other one";
create domain positive as int check (value > 0);
create table "Other one"."Say ""hi"": :now" (
  "select" numeric(5, 2) primary key, "a ""b"" :c ?" positive, label_x point, namespace inet, "user" money, after interval
);
insert into "Other one"."Say ""hi"": :now" values (-1.5, 1, '(1,2)', '10.0.0.1', 3, '1 day'), (2, null, null, null, null, null);

create collation blind (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
create table mails (address text collate blind primary key, note text);
create table codes (code char(5) primary key, note text);
create table hosts (address inet primary key, note text);
insert into mails values ('Ann', 'a');
insert into codes values ('ab', 'a'), ('ALFKI', 'b');
insert into hosts values ('10.0.0.1', 'a'), ('::1', 'b');

create table events (id serial, at timestamptz not null, note text, primary key (at, id)) partition by range (at);
create table all_events partition of events default;
create view loud_codes as select code, note, upper(note) as loud from codes;
