-- Busy names and Redisson. It returns a function that runs one of the operations below by name, and turns an error
-- into that operation's reply.
--
-- A share is 'x' (exclusive), 'r' (read) or 'p<permits>/<size>'. What several have taken together is a share too.
-- Any other is of a later release, and fits beside nothing.

local renew, stamp, tokens = ...
local call, try, match = redis.call, redis.pcall, string.match

-- Returns what a command replied, or nothing if its key is not a hash. Any other error says nothing about the lock,
-- and is raised.
local function checked(command, reply)
  if type(reply) ~= 'table' or not reply.err then
    return reply
  elseif not match(reply.err, 'WRONGTYPE') then
    error(command .. ': ' .. reply.err, 0)
  end
end

local time = checked('TIME', try('TIME'))
local micros = time[1] * 1e6 + time[2]
local millis = math.floor(micros / 1000)

local REFRESH_MS, POLL_MS = 750, 100
local PERMITS, SIZE = '^p(%d+)/(%d+)$', '^p%d+/(%d+)$'
local GAP, GAP_MS = 'redisson', 50
local prefix, operations, sharedGrants = ARGV[1], {}

-- Redis serves nobody else during a call, so one call reads or drops only so many places and holders: these are their
-- costs, and what is left. Each operation may do a little, however much the earlier ones did. One that needs more
-- replies {'again'}, with its result if it has one already, and the client sends it again.
local work = {PLACE = 16, HOLDER = 8, left = 8192}
local WORK_FOR_EACH = 48

function work.take(cost)
  if cost > work.left then
    return false
  end
  work.left = work.left - cost
  return true
end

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
  sharedGrants = sharedGrants or loadShared(millis, digits, plus, checked, work)
  return sharedGrants
end

-- Scripts do not roll back, so a refused message must not fail what came before it.
local function tell(verb, id, details, lock)
  local client = match(id, '^(.*):')
  if client then
    return try('PUBLISH', prefix .. 'client:' .. client, verb .. ' ' .. id .. ' ' .. details .. '\n' .. lock)
  end
end

local queues = loadQueues(millis, digits, plus, tell, work)

-- Returns up to so many fields of a hash, with their values, or nothing if the key is not a hash.
local function sample(key, count)
  local fields = try('HRANDFIELD', key, count, 'WITHVALUES')
  if not fields.err then
    return fields
  end
  -- Redis 6.0 has no HRANDFIELD.
  local size, wanted = checked('HLEN', try('HLEN', key)), tonumber(count)
  if not size or size <= wanted then
    return size and call('HGETALL', key)
  end
  local start, seen = tonumber(time[2]), {}
  local cursor = start
  fields = {}
  while #fields < 2 * wanted do
    local page
    cursor, page = unpack(checked('HSCAN', try('HSCAN', key, cursor, 'COUNT', count)))
    -- A small hash comes whole, and always in the same order.
    for i = 1, #page, 2 do
      local at, n = (i + 2 * start) % #page, #fields
      if n < 2 * wanted and not seen[page[at]] then
        seen[page[at]], fields[n + 1], fields[n + 2] = true, page[at], page[at + 1]
      end
    end
  end
  return fields
end

-- Returns the share of the lock that is taken, when that may change by itself, and up to two of its fields. A time of
-- zero means that the share may include grants that have lapsed.
local function occupant(lock, shadow)
  local fields = sample(lock, '2')
  local summary = fields and fields[3] and call('HGET', lock, 'shared')
  if summary then
    local taken, left = shared().read(lock, shadow, summary)
    if not taken then
      return occupant(lock, shadow)
    end
    -- If the bare key was deleted, Redisson may have it now.
    local other = shadow and sample(shadow, '1')
    if shadow and (not other or (other[1] and call('HEXISTS', lock, '+' .. other[1]) == 0)) then
      return 'x', call('PTTL', shadow), {}
    end
    return taken, left, fields
  elseif not fields or fields[1] then
    return 'x', call('PTTL', lock), fields or {}
  end
  local ttl = shadow and call('PTTL', shadow) or -2
  if ttl ~= -2 then
    return 'x', ttl, fields
  end
end

-- Returns 1 if the grant is there and has been lengthened. The last three arguments name who has it now.
function operations.renew(lock, shadow, id, lease, token, heldMs, claimant)
  local record = token and '1 ' .. token .. ' ' .. digits(millis - heldMs) .. ' ' .. claimant
  if checked('HEXISTS', renew(lock, id, lease)) == 1 then
    if record then
      call('HSET', lock, id, record)
    end
  elseif not shared().keep(lock, id, lease, record) then
    return 0
  end
  return (not shadow or checked('HEXISTS', renew(shadow, id, lease)) == 1) and 1 or 0
end

-- Returns nothing, and whether other clients wait, if an exclusive request is to be granted. Otherwise it returns a
-- grant, {'size', size in use}, or {'busy', ticket, retry ms, whether to listen to Redisson, TTL, now, fields...}.
-- If this call cannot find out, a request that may queue takes its place first, and so keeps its turn.
function operations.admit(lock, shadow, queue, waiters, id, lease, claimant, wait, ticket, _, share, beside)
  share = share or 'x'
  local heartbeat, terms = '0', ''
  if #wait > 1 then
    wait, heartbeat, terms = match(wait, '^(1) (%d+)(.*)')
  end
  if heartbeat ~= '0' then
    queues.heartbeats().beat(waiters, id, heartbeat)
  end
  local taken, ttl, fields = occupant(lock, shadow)
  local own = taken and (fields[1] == id and fields[2] or fields[3] and call('HGET', lock, '+' .. id))
  if own then
    if operations.renew(lock, shadow, id, lease) == 1 then
      local token, spare = match(match(own, '^%d+ %a%S* (.*)') or own, '^1 (%d+)%+?(%d*)')
      -- A release may have granted the place of a caller that has left since.
      local start = fields[1] == id and ticket ~= '0' and match(own, '^1 %S+ %d+ ')
      if start and own ~= start .. claimant then
        call('HSET', lock, id, start .. claimant)
      end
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
      queues.leave(queue, waiters, GAP)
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
    index = index + 1
    local place = queues.placeAt(queue, waiters, index, id)
    if place == false then
      blockedMs = 0
    elseif not place or (ticket ~= '0' and tonumber(ticket) < place.ticket) then
      break
    else
      ahead = plus(ahead, place.share) or 'x'
      if not plus(ahead, share) or queues.isBeyondWindow(queue, id, ticket) then
        blockedMs, outsider = place.leftMs, place.id == GAP
      end
    end
  end

  if not blockedMs then
    local queued = queues.leave(queue, waiters, id)
    if share == 'x' then
      return nil, call('EXISTS', queue)
    end
    local token, failure, record = stamp(tokens, '0', claimant)
    if not token then
      return {'error', failure}
    end
    shared().add(lock, shadow, id, tonumber(lease), share, record)
    if queued and share == 'r' then
      queues.wakeLastInWindow(lock, queue)
    end
    return token
  end

  local size, sizeInUse = match(share, SIZE), ahead and match(ahead, SIZE)
  if size and sizeInUse and size ~= sizeInUse and blockedMs > 0 then
    return {'size', tonumber(sizeInUse)}
  elseif wait == '1' then
    local first = ticket == '0'
    ticket = first and queues.nextTicket(queue, micros) or ticket
    if not queues.join(queue, waiters, id, ticket, share .. ' ' .. claimant .. terms) and first then
      ticket = call('ZSCORE', queue, id)
    end
  else
    -- A ticket shows that it had a place, which an earlier call may have removed without finishing the wake-ups.
    local hadPlace = blockedMs > 0 and (queues.leave(queue, waiters, id) or ticket ~= '0')
    if blockedMs == 0 or (hadPlace and not queues.wake(lock, queue, waiters, taken)) then
      return {'again'}
    end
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

-- Does what follows the attempt to remove an exclusive grant, given the reply of that HDEL.
function operations.released(lock, shadow, queue, waiters, id, removed, reason, direct)
  local held, taken, share = checked('HDEL', removed) == 1
  local shadowHeld = shadow and checked('HDEL', try('HDEL', shadow, id)) == 1
  if not held then
    share, held = shared().remove(lock, shadow, id)
    if not share then
      queues.leave(queue, waiters, id)
    end
    taken = occupant(lock, shadow)
  end
  if held and reason then
    tell('revoked', id, '0 ' .. reason, lock)
  end
  if direct and held and not taken and handOn(lock, queue, waiters, queues, millis, digits, tell, stamp, tokens) then
    return 1
  end
  -- One reader fewer changes nothing for those that wait.
  local finished = (share == 'r' and taken == 'r')
      or queues.wake(lock, queue, waiters, taken, held and share and plus(taken, share))
  -- Redisson's waiters cannot queue, so a stand-in keeps the lock free for them for a moment.
  if shadowHeld and not taken and wakeRedisson(shadow) then
    queues.join(queue, waiters, GAP, '0', 'x ', GAP_MS)
  end
  local result = held and (shadowHeld or not shadow or reason) and 1 or 0
  return finished and result or {'again', result}
end

function operations.admin(name, ...)
  return loadAdmin(millis, digits, checked, work, sample, tell, shared, operations.renew, wakeRedisson, queues)[name](...)
end

return function(name, ...)
  work.left = math.max(work.left, WORK_FOR_EACH)
  local ok, reply, othersWait = pcall(operations[name], ...)
  if ok then
    return reply, othersWait
  end
  return {'error', type(reply) == 'table' and reply.err or tostring(reply)}
end
