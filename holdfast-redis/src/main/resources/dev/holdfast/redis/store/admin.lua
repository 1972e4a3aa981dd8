-- The operations that are rarely needed. Each takes a table of its keys, and then its arguments.
--
-- mark     string with a TTL: a number that outlives the lock's grants
-- notices  hash: client id -> '<lapses> <text>'

local millis, digits, tell, shared, renew, wakeRedisson = ...
local call, try = redis.call, redis.pcall
local NOTICE_MS = 3000
local operations = {}

local function isHeld(lock, id)
  return try('HEXISTS', lock, id) == 1 or shared().has(lock, id)
end

-- Keys: lock, shadow if any. Returns {'holders', TTL, now, fields...}, with a TTL of -2 if it is free.
function operations.holders(keys, count)
  local summary = try('HGET', keys[1], 'shared')
  if type(summary) == 'string' then
    -- Or a sample might find only grants that have lapsed.
    shared().read(keys[1], keys[2], summary)
  end
  local ttl, fields = call('PTTL', keys[1]), try('HRANDFIELD', keys[1], count, 'WITHVALUES')
  if ttl == -2 and keys[2] then
    ttl = call('PTTL', keys[2])
  end
  local reply = {'holders', ttl, millis}
  for i = 1, #fields do
    reply[i + 3] = fields[i]
  end
  return reply
end

-- Keys: lock, queue, waiters, shadow if any. Returns {'queue', the reply above, then id, ticket and record of each}.
function operations.inspect(keys, holders, lastPlace)
  local reply = {'queue', operations.holders({keys[1], keys[4]}, holders)}
  local places = call('ZRANGE', keys[2], '0', lastPlace, 'WITHSCORES')
  for i = 1, #places, 2 do
    local n = #reply
    reply[n + 1], reply[n + 2], reply[n + 3] = places[i], tonumber(places[i + 1]), call('HGET', keys[3], places[i]) or ''
  end
  return reply
end

-- Keys: lock.
function operations.recall(keys, id, token, reason)
  if not isHeld(keys[1], id) then
    return 0
  end
  tell('revoked', id, token .. ' ' .. reason, keys[1])
  return 1
end

-- The next three take one key each, which a migrating slot requires. Once a key is gone there, it may not be touched.

-- Keys: lock or shadow.
function operations.renew(keys, ...)
  return renew(keys[1], false, ...)
end

-- Keys: lock.
function operations.drop(keys, id, reason)
  local held = try('HDEL', keys[1], id) == 1 or select(2, shared().remove(keys[1], false, id))
  if held and reason then
    tell('revoked', id, '0 ' .. reason, keys[1])
  end
  return held and 1 or 0
end

-- Keys: shadow.
function operations.dropShadow(keys, id)
  if try('HDEL', keys[1], id) ~= 1 then
    return 0
  end
  wakeRedisson(keys[1])
  return 1
end

-- A mark that cannot be read may say that a tick is done, so it is neither passed over nor replaced.
local function readMark(key)
  local mark = call('GET', key)
  if mark and not string.match(mark, '^%d+$') then
    error({err = 'WRONGTYPE the record of a job is not a number'})
  end
  return mark
end

-- Keys: mark. Returns -1 if there is none.
function operations.mark(keys)
  return tonumber(readMark(keys[1]) or '-1')
end

-- Keys: lock, mark.
function operations.raise(keys, id, value, keepMs)
  if not isHeld(keys[1], id) then
    return 0
  end
  local old = readMark(keys[2])
  call('SET', keys[2], old and tonumber(old) > tonumber(value) and old or value, 'PX', keepMs)
  return 1
end

-- Keys: notices.
function operations.post(keys, client, text)
  if text == '' then
    call('HDEL', keys[1], client)
  else
    call('HSET', keys[1], client, digits(millis + NOTICE_MS) .. ' ' .. text)
    call('PEXPIRE', keys[1], NOTICE_MS)
    -- Dead clients leave theirs, and nobody may ever read them.
    local other = call('HRANDFIELD', keys[1], '1', 'WITHVALUES')
    if (tonumber(string.match(other[2], '^%d+')) or 0) <= millis then
      call('HDEL', keys[1], other[1])
    end
  end
  return 1
end

-- Keys: notices. Returns {'notices', then client id and text of each}.
function operations.notices(keys)
  local reply, fields = {'notices'}, call('HGETALL', keys[1])
  for i = 1, #fields, 2 do
    local lapses, text = string.match(fields[i + 1], '^(%d+) (.*)')
    if lapses and tonumber(lapses) > millis then
      local n = #reply
      reply[n + 1], reply[n + 2] = fields[i], text
    end
  end
  return reply
end

return operations
