create table teams (region int not null, code varchar(8) not null, motto text, primary key (code, region));
create table people (
  id $COUNTER,
  email varchar(40) not null unique,
  region int,
  team varchar(8),
  boss int,
  seats int not null default 2,
  doubled int generated always as (seats * 2) stored,
  foreign key (team, region) references teams (code, region) on delete set null on update cascade,
  foreign key (boss) references people (id) on delete cascade
);
create view seating as select region, sum(seats) as seats from people group by region;
insert into people (email) values ('a'), ('b'), ('c');
