create table "Say ""hi"": :now" (
  "select" decimal(5, 2) primary key, "a ""b"" :c ?" int, label_x, namespace any, "user" numeric, after float
);
insert into "Say ""hi"": :now" values (-1.5, 1, x'ff', 7, 'text', 0.1), (2, null, null, null, null, null);

create table mails (address text collate nocase primary key, note text) without rowid;
create table codes (code uuid primary key, note text);
create table hosts (address real primary key, note text);
insert into mails values ('Ann', 'a');
insert into codes values ('0B6F', 'a'), (x'ff00', 'b');
insert into hosts values (0.1, 'a'), (2, 'b');
