UPDATE {kinds}
SET base = version, oldest = version, resets = resets + 1, signature = {signature},
    fingerprint = {fingerprint},
    state = 'sound'
WHERE id = {kind} AND state = '{from_state}' AND {fingerprint} IS NOT NULL
