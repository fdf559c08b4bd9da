-- Who was granted DELETE, and on which table, or with NULL on all of the schema's.
select cast(grantee as binary), null from information_schema.user_privileges where privilege_type = 'DELETE'
union all
select cast(grantee as binary), null from information_schema.schema_privileges
where privilege_type = 'DELETE' and cast(:schema as binary) like cast(table_schema as binary)
union all
select cast(grantee as binary), cast(table_name as binary) from information_schema.table_privileges
where privilege_type = 'DELETE' and table_schema = :schema
