-- The grantee is spelled as the tables of privileges spell it.
select
  database(),
  version() like '%MariaDB%',
  concat(
    '''', left(current_user(), char_length(current_user()) - 1 - char_length(substring_index(current_user(), '@', -1))),
    '''@''', substring_index(current_user(), '@', -1), ''''
  ),
  coalesce(current_role(), 'NONE') <> 'NONE'
