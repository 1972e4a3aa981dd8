-- Grants that share a lock. The key's TTL is that of the longest, so each has its own end in its record:
--
--   '+<grant id>' -> '<lapses> <share> <record>'
--   'shared'      -> '<the sum of the shares> <a time before which none lapses>'
--
-- So the grants are read only when one may have lapsed. Many are swept in steps, and until the last of those the
-- summary goes on with ' <HSCAN cursor> <the earliest end seen so far>'.

local millis, digits, plus, checked, work = ...
local call, try, match = redis.call, redis.pcall, string.match

local SUMMARY = '^(%S+) (%d+) ?(%d*) ?(%d*)'
-- How many grants one step of a sweep reads.
local STEP = 128
-- If a grant lapses during a sweep in steps, the next one starts after this. Or no request might find the sum exact.
local PAUSE_MS = 100
-- A cursor from before a failover can skip grants, so the next sweep is never further off than this.
local LATEST_MS = 60000
local shared = {}

-- It comes before other writes, because a script that has written may go on writing at maxmemory.
local function lengthen(key, lease)
  call('PEXPIRE', key, string.format('%.0f', math.max(call('PTTL', key), lease)))
end

-- Returns when a grant lapses, its share and its record, if it is there.
local function grant(lock, id)
  local value = checked('HGET', try('HGET', lock, '+' .. id))
  if value then
    local lapses, share, record = match(value, '^(%d+) (%S+) (.*)')
    return tonumber(lapses), share, record
  end
end

-- Returns when a field lapses, and its share. One of another form is not ours to judge, and holds the name.
local function endOf(field, value)
  local lapses, share = match(match(field, '^%+') and value or '', '^(%d+) (%S+) ')
  return tonumber(lapses) or millis + 1000, share or 'x'
end

local function drop(lock, shadow, field)
  if shadow then
    checked('HDEL', try('HDEL', shadow, string.sub(field, 2)))
  end
  return call('HDEL', lock, field) == 1
end

-- Drops the grants that have lapsed, and writes the summary of the rest.
local function sweep(lock, shadow)
  local fields, first, taken = call('HGETALL', lock), math.huge
  for i = 1, #fields, 2 do
    if fields[i] ~= 'shared' then
      local lapses, share = endOf(fields[i], fields[i + 1])
      if lapses > millis then
        first, taken = math.min(first, lapses), plus(taken, share) or 'x'
      else
        drop(lock, shadow, fields[i])
      end
    end
  end
  if taken then
    call('HSET', lock, 'shared', taken .. ' ' .. digits(first))
  else
    call('HDEL', lock, 'shared')
  end
end

-- Sweeps the next few of many readers or permits. False means that it takes a whole sweep after all: few are left,
-- they are not all of one kind, or this user may not scan.
local function sweepStep(lock, shadow, summary)
  local taken, first, cursor, earliest = match(summary, SUMMARY)
  local used, size = match(taken, '^p(%d+)(/%d+)$')
  local page = (used or taken == 'r') and try('HSCAN', lock, cursor == '' and '0' or cursor, 'COUNT', STEP)
  if not page or page.err then
    return false
  end
  local fields, kind = page[2], used and '^p(%d+)' .. size .. '$' or '^r$'
  earliest = tonumber(earliest) or millis + LATEST_MS
  for i = 1, #fields, 2 do
    if fields[i] ~= 'shared' then
      local lapses, share = endOf(fields[i], fields[i + 1])
      local permits = match(share, kind)
      if not permits then
        return false
      elseif lapses > millis then
        earliest = math.min(earliest, lapses)
      elseif drop(lock, shadow, fields[i]) and used then
        used = used - permits
      end
    end
  end
  local rest = page[1] == '0' and digits(earliest > millis and earliest or millis + PAUSE_MS)
      or first .. ' ' .. page[1] .. ' ' .. digits(earliest)
  call('HSET', lock, 'shared', (used and string.format('p%d%s', used, size) or taken) .. ' ' .. rest)
  return call('HLEN', lock) > STEP
end

-- Returns what a summary says is taken and how long that stays true. If it is out of date, it sweeps some and returns
-- nothing, so that the caller reads it again; or, if this call has worked enough, it returns a time of zero.
function shared.read(lock, shadow, summary)
  local taken, first = match(summary, SUMMARY)
  if not taken then
    return 'x', call('PTTL', lock)
  elseif first - millis > 0 then
    return taken, first - millis
  end
  local size = call('HLEN', lock)
  if not work.take(work.HOLDER * math.min(size, STEP)) then
    return taken, 0
  elseif size <= STEP or not sweepStep(lock, shadow, summary) then
    sweep(lock, shadow)
  end
end

function shared.add(lock, shadow, id, lease, share, record)
  if shadow then
    call('HSET', shadow, id, '1')
    lengthen(shadow, lease)
  end
  local lapses, taken, first, cursor, earliest = millis + lease, match(call('HGET', lock, 'shared') or '', SUMMARY)
  local progress = tonumber(earliest) and ' ' .. cursor .. ' ' .. digits(math.min(earliest, lapses)) or ''
  call('HSET', lock, '+' .. id, digits(lapses) .. ' ' .. share .. ' ' .. record,
      'shared', (plus(taken, share) or 'x') .. ' ' .. digits(math.min(first or lapses, lapses)) .. progress)
  lengthen(lock, lease)
end

-- Tells whether a sample shows only grants that have lapsed, as it may in the pause between two sweeps in steps. If
-- so, it ends the pause.
function shared.isAllLapsed(lock, fields, summary)
  for i = 1, #fields, 2 do
    if fields[i] ~= 'shared' and endOf(fields[i], fields[i + 1]) > millis then
      return false
    end
  end
  return fields[3] and call('HSET', lock, 'shared', match(summary, '^%S+') .. ' ' .. digits(millis))
end

function shared.has(lock, id)
  return (grant(lock, id) or 0) > millis
end

-- Lets a writer's own reader in beside it, and tells whether the writer is there.
function shared.open(lock, id)
  local record = checked('HGET', try('HGET', lock, id))
  if not record then
    return shared.has(lock, id)
  end
  lengthen(lock, 1)
  shared.add(lock, false, id, call('PTTL', lock), 'x', record)
  return call('HDEL', lock, id)
end

-- Lengthens a grant that has not lapsed, and gives it a new record if there is one.
function shared.keep(lock, id, lease, newRecord)
  local lapses, share, record = grant(lock, id)
  if not lapses or lapses <= millis then
    return false
  end
  lengthen(lock, lease)
  return call('HSET', lock, '+' .. id,
      digits(math.max(lapses, millis + lease)) .. ' ' .. share .. ' ' .. (newRecord or record))
end

-- Returns the share of the grant that it removed, if it was there, and whether it had lasted until now.
function shared.remove(lock, shadow, id)
  local lapses, share = grant(lock, id)
  if not lapses then
    return
  end
  call('HDEL', lock, '+' .. id)
  if call('HLEN', lock) == 1 then
    call('HDEL', lock, 'shared')
  elseif share ~= 'r' then
    local used, rest = match(call('HGET', lock, 'shared') or '', '^p(%d+)(/%d+ .*)')
    if used then
      call('HSET', lock, 'shared', string.format('p%d%s', used - match(share, '%d+'), rest))
    else
      sweep(lock, shadow)
    end
  end
  return share, lapses > millis
end

-- Has a grant lapse after exactly this time, and tells whether it is a shared one.
function shared.endIn(lock, shadow, id, time)
  local _, share, record = grant(lock, id)
  if share then
    -- If it is the only one, that removes the keys with their longer TTL.
    shared.remove(lock, shadow, id)
    if shadow then
      call('HDEL', shadow, id)
    end
    shared.add(lock, shadow, id, time, share, record)
  end
  return share
end

return shared
