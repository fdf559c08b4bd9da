-- 16 MB, which is more than a connection's buffers hold.
with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < 500)
insert into notes select 'large-' || n, '{"text": "' || hex(zeroblob(16000)) || '"}' from numbers;
