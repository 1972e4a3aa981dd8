-- The operations that are rarely needed. Each takes a table of its keys, and then its arguments.
--
-- mark     string with a TTL: a number that outlives the lock's grants
-- note     string with the same TTL: the text that goes with a mark, if there is any
-- notices  hash: client id -> '<lapses> <text>'

local millis, digits, checked, work, sample, tell, shared, renew, wakeRedisson, queues = ...
local call, try = redis.call, redis.pcall
local NOTICE_MS = 3000
local operations = {}

local function isHeld(lock, id)
  return checked('HEXISTS', try('HEXISTS', lock, id)) == 1 or shared().has(lock, id)
end

-- A listing is charged for once its length is known, and may start only while the call has some work to spare.
local function mayList()
  return work.left >= 8 * work.PLACE
end

local function listHolders(ttl, fields)
  local reply = {'holders', ttl, millis}
  for i = 1, #fields do
    reply[i + 3] = fields[i]
  end
  work.left = work.left - work.HOLDER * #fields / 2
  return reply
end

-- Keys: lock, shadow if any. Returns {'holders', TTL, now, fields...}, with a TTL of -2 if it is free.
function operations.holders(keys, count)
  -- It sweeps first, or a sample might find only grants that have lapsed.
  local summary, leftMs
  repeat
    summary = checked('HGET', try('HGET', keys[1], 'shared'))
    leftMs = summary and select(2, shared().read(keys[1], keys[2], summary))
  until leftMs or not summary
  if leftMs == 0 or (summary and tonumber(count) > 2 and not mayList()) then
    return {'again'}
  end
  local ttl, fields = call('PTTL', keys[1]), sample(keys[1], count) or {}
  local reply = listHolders(ttl == -2 and keys[2] and call('PTTL', keys[2]) or ttl, fields)
  return summary and shared().isAllLapsed(keys[1], fields, summary) and {'again'} or reply
end

-- Keys: lock. Returns {'page', the next cursor, a reply like that above}. A user who may not scan gets all at once.
function operations.page(keys, cursor, count)
  if not mayList() then
    return {'again'}
  end
  local page = try('HSCAN', keys[1], cursor, 'COUNT', count)
  page = page.err and {'0', call('HGETALL', keys[1])} or page
  return {'page', page[1], listHolders(call('PTTL', keys[1]), page[2])}
end

-- Keys: lock, queue, waiters, shadow if any. Returns {'queue', the holders, then id, ticket and record of each place}.
function operations.inspect(keys, count, lastPlace)
  local holders = mayList() and operations.holders({keys[1], keys[4]}, count)
  if not holders or holders[1] == 'again' then
    return {'again'}
  end
  local reply, places = {'queue', holders}, call('ZRANGE', keys[2], '0', lastPlace, 'WITHSCORES')
  for i = 1, #places, 2 do
    local n, id, ticket = #reply, places[i], tonumber(places[i + 1])
    local own, rest = string.match(call('HGET', keys[3], id) or '', '^(%d+)( .*)')
    if own and own - millis <= 0 then
      own = digits(queues.heartbeats().endOf(keys[3], id, ticket))
    end
    reply[n + 1], reply[n + 2], reply[n + 3] = id, ticket, own and own .. rest or ''
  end
  work.left = work.left - work.PLACE * #places / 2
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
  local held = checked('HDEL', try('HDEL', keys[1], id)) == 1 or select(2, shared().remove(keys[1], false, id))
  if held and reason then
    tell('revoked', id, '0 ' .. reason, keys[1])
  end
  return held and 1 or 0
end

-- Keys: shadow.
function operations.dropShadow(keys, id)
  if checked('HDEL', try('HDEL', keys[1], id)) ~= 1 then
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

-- Keys: mark, note. Returns {'mark'}, followed by its value, TTL and note if there is one.
function operations.mark(keys)
  local mark = readMark(keys[1])
  return mark and {'mark', tonumber(mark), call('PTTL', keys[1]), call('GET', keys[2]) or ''} or {'mark'}
end

-- Keys: lock, mark, note. A time of zero removes the mark.
function operations.setMark(keys, id, value, note, keepMs, onlyRaise)
  if not isHeld(keys[1], id) then
    return 0
  end
  local old = onlyRaise == '1' and readMark(keys[2])
  local stays = keepMs == '0' or (old and tonumber(old) > tonumber(value))
  if stays then
    call('PEXPIRE', keys[2], keepMs)
  else
    call('SET', keys[2], value, 'PX', keepMs)
  end
  if stays or note == '' then
    call('PEXPIRE', keys[3], stays and keepMs or '0')
  else
    call('SET', keys[3], note, 'PX', keepMs)
  end
  return 1
end

-- Keys: lock, shadow if any. After the time come the arguments that name the grant's last holder, if it has a new one.
function operations.releaseAfter(keys, id, keepMs, ...)
  local lock, shadow = keys[1], keys[2]
  if renew(lock, shadow, id, '1', ...) ~= 1 then
    return 0
  elseif not shared().endIn(lock, shadow, id, tonumber(keepMs)) then
    for _, key in ipairs(keys) do
      call('PEXPIRE', key, keepMs)
    end
  end
  return 1
end

-- Keys: history. Runs an operation of history.lua.
function operations.history(keys, verb, ...)
  return loadHistory()[verb](keys[1], ...)
end

-- Keys: notices.
function operations.post(keys, client, text)
  if text == '' then
    call('HDEL', keys[1], client)
  else
    call('HSET', keys[1], client, digits(millis + NOTICE_MS) .. ' ' .. text)
    call('PEXPIRE', keys[1], NOTICE_MS)
    -- Dead clients leave theirs, and nobody may ever read them.
    local other = sample(keys[1], '1')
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

-- Keys: a lock, which is not touched. Sends a client a message as a release would, and tells whether it could.
function operations.echo(keys, client)
  return type(tell('echo', client .. ':0', '', keys[1])) == 'number' and 1 or 0
end

-- Keys: a key of no other use. Tries every command of the scripts, and leaves nothing. Returns {'errors', then the name
-- and the error of each that failed}.
function operations.probe(keys, redissonChannel)
  local key, reply = keys[1], {'errors'}
  local function note(command, outcome)
    local failed = type(outcome) == 'table' and outcome.err
    if failed then
      local n = #reply
      reply[n + 1], reply[n + 2] = command, failed
    end
    return not failed
  end
  local canRemove = note('PEXPIRE', try('PEXPIRE', key, '0'))
  note('GET', try('GET', key))
  note('SET', try('SET', key, '', 'XX'))
  note('EXISTS', try('EXISTS', key))
  note('PTTL', try('PTTL', key))
  note('HGET', try('HGET', key, ''))
  note('HGETALL', try('HGETALL', key))
  -- Either will do.
  if type(try('HRANDFIELD', key)) == 'table' then
    note('HSCAN', try('HSCAN', key, '0'))
  end
  note('HLEN', try('HLEN', key))
  note('HEXISTS', try('HEXISTS', key, ''))
  note('HDEL', try('HDEL', key, ''))
  note('ZADD', try('ZADD', key, 'XX', '0', ''))
  note('ZREM', try('ZREM', key, ''))
  note('ZRANGE', try('ZRANGE', key, '0', '0'))
  note('ZSCORE', try('ZSCORE', key, ''))
  if ARGV[2] ~= 'plain' then
    note('TYPE', try('TYPE', key))
    note('PUBLISH', try('PUBLISH', redissonChannel, '0'))
  end
  if ARGV[2] == 'redisson-cluster' then
    note('SPUBLISH', try('SPUBLISH', redissonChannel, '0'))
  end
  if canRemove then
    note('HSET', try('HSET', key, '', ''))
    try('PEXPIRE', key, '0')
    note('INCR', try('INCR', key))
    try('PEXPIRE', key, '0')
  end
  return reply
end

return operations
