UPDATE {kinds} SET version = {greatest}(version + 1, {clock})
WHERE id = {kind} AND state = '{from_state}'
