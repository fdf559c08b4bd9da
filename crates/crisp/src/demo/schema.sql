-- A small film-rental shop. Every title is invented.

create table films (
  slug     text primary key,
  title    text not null,
  genre    text,
  year     integer,
  minutes  integer check (minutes > 0),
  copies   integer not null default 1 check (copies >= 0),
  added_at timestamp not null default current_timestamp
);

create table rentals (
  ticket    text primary key,
  film      text not null references films (slug) on delete cascade,
  days      integer not null check (days > 0),
  rented_at timestamp not null default current_timestamp
);

create index rentals_by_film on rentals (film);

insert into films (slug, title, genre, year, minutes, copies) values
  ('a-quorum-of-herons',     'A Quorum of Herons',     'drama',       1994, 118, 3),
  ('last-tram-to-loopback',  'Last Tram to Loopback',  'thriller',    2003, 104, 4),
  ('marmalade-protocol',     'Marmalade Protocol',     'comedy',      2011,  92, 5),
  ('nine-idle-lighthouses',  'Nine Idle Lighthouses',  'documentary', 2019,  81, 2),
  ('orbit-of-spare-buttons', 'Orbit of Spare Buttons', 'animation',   2022,  88, 6),
  ('the-eventual-orchard',   'The Eventual Orchard',   'drama',       1987, 131, 2),
  ('two-phase-tango',        'Two-Phase Tango',        'musical',     1976, 109, 3),
  ('vacuum-at-daybreak',     'Vacuum at Daybreak',     'western',     1968,  97, 1);

insert into rentals (ticket, film, days) values
  ('r-1001', 'marmalade-protocol',     3),
  ('r-1002', 'marmalade-protocol',     7),
  ('r-1003', 'last-tram-to-loopback',  2),
  ('r-1004', 'orbit-of-spare-buttons', 7),
  ('r-1005', 'vacuum-at-daybreak',     1);
