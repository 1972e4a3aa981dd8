-- Queues, wake-ups and Redisson. It returns a function that runs one of the operations below by name, and turns an
-- error into that operation's reply.
--
-- A share is 'x' (exclusive), 'r' (read) or 'p<permits>/<size>'. What several have taken together is a share too.
-- Any other is of a later release, and fits beside nothing.

local renew, stamp, tokens = ...
local call, try, match = redis.call, redis.pcall, string.match
local time = call('TIME')
local micros = time[1] * 1e6 + time[2]
local millis = math.floor(micros / 1000)

local PLACE_MS, REFRESH_MS, POLL_MS = '1500', 750, 100
-- How far into a queue one operation looks.
local WINDOW = 128
local PERMITS, SIZE = '^p(%d+)/(%d+)$', '^p%d+/(%d+)$'
local GAP, GAP_MS = 'redisson', 50
local prefix, operations, sharedGrants = ARGV[1], {}

local function digits(number)
  return string.format('%d%08d', number / 1e8, number % 1e8)
end

-- Returns the sum of two shares, if the second fits beside the first.
local function plus(taken, share)
  if not taken or (taken == 'r' and share == 'r') then
    return share
  end
  local used, size = match(taken, PERMITS)
  local wanted, sizeWanted = match(share, PERMITS)
  return used and size == sizeWanted and used + wanted <= tonumber(size) and string.format('p%d/%s', used + wanted, size)
end

local function shared()
  sharedGrants = sharedGrants or loadShared(millis, digits, plus)
  return sharedGrants
end

-- Scripts do not roll back, so a refused message must not fail what came before it.
local function tell(verb, id, details, lock)
  local client = match(id, '^(.*):')
  if client then
    try('PUBLISH', prefix .. 'client:' .. client, verb .. ' ' .. id .. ' ' .. details .. '\n' .. lock)
  end
end

-- Tells whether the place is new.
local function joinQueue(queue, waiters, id, ticket, placeMs, description)
  local new = call('ZADD', queue, 'NX', ticket, id) == 1
  call('HSET', waiters, id, digits(millis + placeMs) .. ' ' .. description)
  call('PEXPIRE', queue, PLACE_MS)
  call('PEXPIRE', waiters, PLACE_MS)
  return new
end

local function leaveQueue(queue, waiters, id)
  return call('ZREM', queue, id) == 1 and call('HDEL', waiters, id)
end

-- Drops the dead waiters at this index, and returns the live one: its id, how long its place lasts, and its share.
local function placeAt(queue, waiters, index, asker)
  local at = index == 0 and '0' or index
  while true do
    local id = call('ZRANGE', queue, at, at)[1]
    if not id or id == asker then
      return id
    end
    local lapses, share = match(call('HGET', waiters, id) or '', '^(%d+) (%S+)')
    if lapses and lapses - millis > 0 then
      return id, lapses - millis, share
    end
    leaveQueue(queue, waiters, id)
  end
end

-- Returns the share of the lock that is taken, when that may change by itself, and up to two of its fields.
local function occupant(lock, shadow)
  local fields = try('HRANDFIELD', lock, '2', 'WITHVALUES')
  local summary = fields[3] and call('HGET', lock, 'shared')
  if summary then
    local taken, left = shared().read(lock, shadow, summary)
    if not taken then
      return occupant(lock, shadow)
    end
    -- If the bare key was deleted, Redisson may have it now.
    local other = shadow and try('HRANDFIELD', shadow)
    if other and (type(other) == 'table' or call('HEXISTS', lock, '+' .. other) == 0) then
      return 'x', call('PTTL', shadow), {}
    end
    return taken, left, fields
  elseif fields[1] or fields.err then
    return 'x', call('PTTL', lock), fields
  end
  local ttl = shadow and call('PTTL', shadow) or -2
  if ttl ~= -2 then
    return 'x', ttl, fields
  end
end

-- Tells the waiters that now fit. Each claims its grant itself: one that may be dead cannot be given a whole lease.
-- Those that also fitted beside what was taken before have been told already.
local function wake(lock, queue, waiters, taken, before)
  for index = 0, WINDOW - 1 do
    if taken == 'x' then
      return
    end
    local id, _, share = placeAt(queue, waiters, index)
    taken = id and plus(taken, share)
    if not taken then
      return
    end
    before = before and plus(before, share)
    if not before then
      tell('wake', id, '', lock)
    end
  end
end

-- Returns 1 if the grant is there and has been lengthened. The last three arguments name who has it now.
function operations.renew(lock, shadow, id, lease, token, heldMs, claimant)
  local record = token and '1 ' .. token .. ' ' .. digits(millis - heldMs) .. ' ' .. claimant
  if renew(lock, id, lease) then
    if record then
      call('HSET', lock, id, record)
    end
  elseif not shared().keep(lock, id, lease, record) then
    return 0
  end
  return (not shadow or renew(shadow, id, lease)) and 1 or 0
end

-- Returns nothing, and whether other clients wait, if an exclusive request is to be granted. Otherwise it returns a
-- grant, {'size', size in use}, or {'busy', ticket, retry ms, whether to listen to Redisson, TTL, now, fields...}.
function operations.admit(lock, shadow, queue, waiters, id, lease, claimant, wait, ticket, _, share, beside)
  share = share or 'x'
  local taken, ttl, fields = occupant(lock, shadow)
  local own = taken and (fields[1] == id and fields[2] or fields[3] and call('HGET', lock, '+' .. id))
  if own then
    if operations.renew(lock, shadow, id, lease) == 1 then
      local token, spare = match(match(own, '^%d+ %a%S* (.*)') or own, '^1 (%d+)%+?(%d*)')
      return {'granted', tonumber(token), tonumber(spare) or 0, 0}
    end
    call('HDEL', lock, id)
    shared().remove(lock, shadow, id)
    taken, ttl, fields = occupant(lock, shadow)
  end

  local blockedMs, outsider
  local joins = taken == 'x' and share == 'r' and beside ~= '' and shared().open(lock, beside)
  if taken and not joins and not plus(taken, share) then
    blockedMs, outsider = ttl < 0 and REFRESH_MS or ttl, not fields[1]
    if outsider then
      leaveQueue(queue, waiters, GAP)
      -- Redisson announces its releases; nobody else does.
      if not (shadow and call('TYPE', shadow).ok == 'hash') then
        blockedMs = math.min(blockedMs, POLL_MS)
      end
    end
  end
  -- A newcomer that sees a place for each free permit joins them unread. Its next request finds any that are dead.
  local used, total = match(not blockedMs and wait == '1' and ticket == '0' and taken or '', PERMITS)
  if used and call('ZRANGE', queue, total - used - 1, total - used - 1)[1] and not call('ZSCORE', queue, id) then
    blockedMs = REFRESH_MS
  end
  local index, ahead = 0, taken
  while not blockedMs and not joins do
    local other, left, otherShare = placeAt(queue, waiters, index, id)
    if not left or (ticket ~= '0' and tonumber(ticket) < tonumber(call('ZSCORE', queue, other))) then
      break
    end
    index, ahead = index + 1, plus(ahead, otherShare) or 'x'
    if index == WINDOW or not plus(ahead, share) then
      blockedMs, outsider = left, other == GAP
    end
  end

  if not blockedMs then
    local queued = leaveQueue(queue, waiters, id)
    if share == 'x' then
      return nil, call('EXISTS', queue)
    end
    local token, failure, record = stamp(tokens, '0', claimant)
    if not token then
      return {'error', failure}
    end
    shared().add(lock, shadow, id, tonumber(lease), share, record)
    -- A release wakes one window of a long queue, and each of those wakes the next that comes into it.
    local next = queued and call('ZRANGE', queue, WINDOW - 1, WINDOW - 1)[1]
    if next and share == 'r' then
      tell('wake', next, '', lock)
    end
    return token
  end

  local size, sizeInUse = match(share, SIZE), ahead and match(ahead, SIZE)
  if size and sizeInUse and size ~= sizeInUse then
    return {'size', tonumber(sizeInUse)}
  elseif wait == '1' then
    -- The clock is read once for a batch, whose requests must keep their order.
    micros = micros + 1
    local first = ticket == '0'
    ticket = first and digits(micros) or ticket
    if not joinQueue(queue, waiters, id, ticket, PLACE_MS, share .. ' ' .. claimant) and first then
      ticket = call('ZSCORE', queue, id)
    end
  elseif leaveQueue(queue, waiters, id) then
    wake(lock, queue, waiters, taken)
  end
  return {'busy', wait == '1' and tonumber(ticket) or 0, math.min(blockedMs + 1, REFRESH_MS),
      shadow and outsider and 1 or 0, ttl or -2, millis, unpack(fields or {})}
end

-- Wakes Redisson's waiters, and tells whether there are any. Our own listen on a second channel too.
local function wakeRedisson(shadow)
  local suffix = string.find(shadow, '{', 1, true) and shadow or '{' .. shadow .. '}'
  local channel = 'redisson_lock__channel:' .. suffix
  local listeners = tonumber(try('PUBLISH', channel, '0')) or 0
  -- In a cluster it uses sharded channels where Redis has them, and ours do not listen.
  if ARGV[2] == 'redisson-cluster' then
    return listeners + (tonumber(try('SPUBLISH', channel, '0')) or 0) > 0
  end
  return listeners > 0 and listeners > (tonumber(try('PUBLISH', prefix .. 'watch:' .. suffix, '')) or 0)
end

-- Does what follows the removal of an exclusive grant, or the attempt at it.
function operations.released(lock, shadow, queue, waiters, id, held, reason)
  local shadowHeld, taken, share = shadow and try('HDEL', shadow, id) == 1
  if not held then
    share, held = shared().remove(lock, shadow, id)
    if not share then
      leaveQueue(queue, waiters, id)
    end
    taken = occupant(lock, shadow)
  end
  if held and reason then
    tell('revoked', id, '0 ' .. reason, lock)
  end
  -- One reader fewer changes nothing for those that wait.
  if share ~= 'r' or taken ~= 'r' then
    wake(lock, queue, waiters, taken, held and share and plus(taken, share))
  end
  -- Redisson's waiters cannot queue, so a stand-in keeps the lock free for them for a moment.
  if shadowHeld and not taken and wakeRedisson(shadow) then
    joinQueue(queue, waiters, GAP, '0', GAP_MS, 'x ')
  end
  return held and (shadowHeld or not shadow or reason) and 1 or 0
end

function operations.admin(name, ...)
  return loadAdmin(millis, digits, tell, shared, operations.renew, wakeRedisson)[name](...)
end

return function(name, ...)
  local ok, reply, othersWait = pcall(operations[name], ...)
  if ok then
    return reply, othersWait
  end
  return {'error', type(reply) == 'table' and reply.err or tostring(reply)}
end
