-- Grants that share a lock. The key's TTL is that of the longest, so each has its own end in its record:
--
--   '+<grant id>' -> '<lapses> <share> <record>'
--   'shared'      -> '<the sum of the shares> <a time before which none lapses>'
--
-- So an operation reads all the grants only when one may have lapsed.

local millis, digits, plus = ...
local call, match = redis.call, string.match
local shared = {}

-- It comes before other writes, because a script that has written may go on writing at maxmemory.
local function lengthen(key, lease)
  call('PEXPIRE', key, string.format('%.0f', math.max(call('PTTL', key), lease)))
end

-- Returns when a grant lapses, its share and its record, if it is there.
local function grant(lock, id)
  local value = redis.pcall('HGET', lock, '+' .. id)
  if type(value) == 'string' then
    local lapses, share, record = match(value, '^(%d+) (%S+) (.*)')
    return tonumber(lapses), share, record
  end
end

-- Drops the grants that have lapsed, and writes the summary of the rest.
local function sweep(lock, shadow)
  local fields, first, taken = call('HGETALL', lock), math.huge
  for i = 1, #fields, 2 do
    if fields[i] ~= 'shared' then
      -- A field of another form is not ours to judge, and holds the name.
      local lapses, share = match(match(fields[i], '^%+') and fields[i + 1] or '', '^(%d+) (%S+) ')
      lapses = tonumber(lapses) or millis + 1000
      if lapses > millis then
        first, taken = math.min(first, lapses), plus(taken, share or 'x') or 'x'
      else
        call('HDEL', lock, fields[i])
        if shadow then
          redis.pcall('HDEL', shadow, string.sub(fields[i], 2))
        end
      end
    end
  end
  if taken then
    call('HSET', lock, 'shared', taken .. ' ' .. digits(first))
  else
    call('HDEL', lock, 'shared')
  end
end

-- Returns what a summary says is taken and how long that stays true. If it is out of date, it sweeps and returns nothing.
function shared.read(lock, shadow, summary)
  local taken, first = match(summary, '^(%S+) (%d+)')
  if not taken then
    return 'x', call('PTTL', lock)
  elseif first - millis > 0 then
    return taken, first - millis
  end
  sweep(lock, shadow)
end

function shared.add(lock, shadow, id, lease, share, record)
  if shadow then
    call('HSET', shadow, id, '1')
    lengthen(shadow, lease)
  end
  local lapses, taken, first = millis + lease, match(call('HGET', lock, 'shared') or '', '^(%S+) (%d+)')
  call('HSET', lock, '+' .. id, digits(lapses) .. ' ' .. share .. ' ' .. record,
      'shared', (plus(taken, share) or 'x') .. ' ' .. digits(math.min(first or lapses, lapses)))
  lengthen(lock, lease)
end

function shared.has(lock, id)
  return (grant(lock, id) or 0) > millis
end

-- Lets a writer's own reader in beside it, and tells whether the writer is there.
function shared.open(lock, id)
  local record = redis.pcall('HGET', lock, id)
  if type(record) ~= 'string' then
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

return shared
