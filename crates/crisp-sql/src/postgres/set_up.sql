-- Other styles name time zones by ambiguous abbreviations. The order of day and month is kept.
SET DateStyle TO ISO;
-- Below 1, floats lose digits.
SELECT pg_catalog.set_config('extra_float_digits', '3', false)
WHERE pg_catalog.current_setting('extra_float_digits')::int < 1
