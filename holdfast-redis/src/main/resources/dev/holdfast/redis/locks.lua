-- Runs a batch of lock operations and returns one reply for each. Every operation is safe to repeat.
--
-- KEYS  the token counter, then the keys of each operation
-- ARGV  the prefix, the mode ('plain' or 'redisson'), then the verb, the id and the arguments of each operation
--
-- lock     hash with a TTL: grant id -> '1 <token> <since> <claimant>'
-- queue    sorted set: request id, scored by its ticket
-- waiters  hash: request id -> '<lapses> <claimant>'
-- shadow   only in Redisson mode: the bare name, held beside the lock in the shape that Redisson respects

local PLACE_MS, REFRESH_MS, POLL_MS = '1500', 750, 100
local TOKEN_LAG_US = 10000
local GAP, GAP_MS = 'redisson', 50

local call, try, format = redis.call, redis.pcall, string.format
local counter, prefix, interop = KEYS[1], ARGV[1], ARGV[2] == 'redisson'
local micros, millis, lastToken, granted

local function readClock()
  if not micros then
    local time = call('TIME')
    micros = time[1] * 1000000 + time[2]
    millis = math.floor(micros / 1000)
  end
end

-- Tokens are one rising sequence that follows the clock and never runs ahead of it, so a server that lost its data
-- resumes above them. The sequence may trail the clock a little, and spare tokens come out of that slack.
local function reserveTokens(wanted)
  readClock()
  lastToken = lastToken or math.max(tonumber(call('GET', counter)) or micros, micros - TOKEN_LAG_US)
  local token = lastToken + 1
  local spare = wanted == '0' and 0 or math.max(0, math.min(tonumber(wanted), micros - token))
  lastToken = token + spare
  return token, spare
end

local function record(token, since, claimant)
  return format('1 %.0f %.0f %s', token, since, claimant)
end

-- Never shortens: a late request must not undo a longer one. GT exists from Redis 7, as does the version number.
local function lengthen(key, lease)
  if rawget(redis, 'REDIS_VERSION_NUM') then
    call('PEXPIRE', key, lease, 'GT')
  elseif call('PTTL', key) < tonumber(lease) then
    call('PEXPIRE', key, lease)
  end
end

-- Scripts do not roll back, so a refused message must not fail what came before it.
local function publish(channel, message)
  return tonumber(try('PUBLISH', channel, message)) or 0
end

local function tell(id, message)
  local client = string.match(id, '^(.*):')
  if client then
    publish(prefix .. 'client:' .. client, message)
  end
end

local function joinQueue(queue, waiters, id, ticket, placeMs, claimant)
  readClock()
  call('ZADD', queue, 'NX', ticket, id)
  call('HSET', waiters, id, format('%.0f %s', millis + placeMs, claimant))
  call('PEXPIRE', queue, PLACE_MS)
  call('PEXPIRE', waiters, PLACE_MS)
end

local function leaveQueue(queue, waiters, id)
  if call('ZREM', queue, id) == 1 then
    call('HDEL', waiters, id)
  end
end

-- Returns the first live waiter and how long its place lasts, and drops the dead ones before it.
local function firstInQueue(queue, waiters, asker)
  while true do
    local id = call('ZRANGE', queue, '0', '0')[1]
    if not id or id == asker then
      return id
    end
    readClock()
    local left = (tonumber(string.match(call('HGET', waiters, id) or '', '^%d+')) or 0) - millis
    if left > 0 then
      return id, left
    end
    leaveQueue(queue, waiters, id)
  end
end

-- Returns {TTL, grant id, record} for what occupies the lock, {TTL} if that is not ours, or nothing if it is free.
local function occupant(lock, shadow)
  local fields = try('HGETALL', lock)
  if fields[1] or fields.err then
    return {call('PTTL', lock), fields[1], fields[2]}
  end
  local ttl = shadow and call('PTTL', shadow) or -2
  if ttl ~= -2 then
    return {ttl}
  end
end

local function renew(lock, shadow, id, lease)
  if try('HEXISTS', lock, id) ~= 1 or (shadow and try('HEXISTS', shadow, id) ~= 1) then
    return 0
  end
  lengthen(lock, lease)
  if shadow then
    lengthen(shadow, lease)
  end
  return 1
end

local function renewAs(lock, shadow, id, lease, token, heldMs, claimant)
  local held = renew(lock, shadow, id, lease)
  if held == 1 then
    readClock()
    call('HSET', lock, id, record(token, millis - heldMs, claimant))
  end
  return held
end

local function grant(lock, shadow, id, lease, claimant, spareWanted)
  local token, spare = reserveTokens(spareWanted)
  call('HSET', lock, id, record(token, millis, claimant))
  granted = true
  call('PEXPIRE', lock, lease)
  if shadow then
    call('HSET', shadow, id, '1')
    call('PEXPIRE', shadow, lease)
  end
  return spare == 0 and token or {'granted', token, spare}
end

-- Replies with a token, {'granted', token, spare tokens}, or {'busy', ticket, retry ms, listen to Redisson, occupant}.
local function acquire(lock, shadow, queue, waiters, id, lease, claimant, wait, ticket, spareWanted)
  if ticket == '0' and not shadow and call('EXISTS', lock, queue) == 0 then
    return grant(lock, shadow, id, lease, claimant, spareWanted)
  end

  local holder, blockedMs, outsider = occupant(lock, shadow)
  if holder and holder[2] == id then
    if renew(lock, shadow, id, lease) == 1 then
      return tonumber(string.match(holder[3], '^1 (%d+)'))
    end
    call('HDEL', lock, id)
    holder = occupant(lock, shadow)
  end
  if holder then
    blockedMs, outsider = holder[1] < 0 and REFRESH_MS or holder[1], not holder[2]
    if outsider then
      leaveQueue(queue, waiters, GAP)
      -- Redisson announces its releases; nobody else does.
      if not (shadow and call('TYPE', shadow).ok == 'hash') then
        blockedMs = math.min(blockedMs, POLL_MS)
      end
    end
  else
    local first
    first, blockedMs = firstInQueue(queue, waiters, id)
    if not blockedMs or (ticket ~= '0' and tonumber(ticket) < tonumber(call('ZSCORE', queue, first))) then
      leaveQueue(queue, waiters, id)
      return grant(lock, shadow, id, lease, claimant, spareWanted)
    end
    outsider = first == GAP
  end

  if wait == '1' then
    readClock()
    ticket = ticket == '0' and format('%.0f', micros) or ticket
    joinQueue(queue, waiters, id, ticket, PLACE_MS, claimant)
  else
    leaveQueue(queue, waiters, id)
    ticket = 0
  end
  local listen = shadow and outsider and 1 or 0
  return {'busy', tonumber(ticket), math.min(blockedMs + 1, REFRESH_MS), listen, unpack(holder or {})}
end

-- Wakes Redisson's waiters, and tells whether there are any. Our own listen on a second channel too.
local function wakeRedisson(shadow)
  local suffix = string.find(shadow, '{', 1, true) and shadow or '{' .. shadow .. '}'
  local listeners = publish('redisson_lock__channel:' .. suffix, '0')
  return listeners > 0 and listeners > publish(prefix .. 'watch:' .. suffix, '')
end

local function release(lock, shadow, queue, waiters, id, revoked)
  local held = try('HDEL', lock, id) == 1
  local shadowHeld = shadow and try('HDEL', shadow, id) == 1
  if not held then
    leaveQueue(queue, waiters, id)
  elseif revoked then
    tell(id, 'revoked ' .. id .. ' ' .. lock)
  end
  if held or call('EXISTS', lock) == 0 then
    local first = firstInQueue(queue, waiters)
    if first then
      tell(first, 'wake ' .. first .. ' ' .. lock)
    end
  end
  -- Redisson's waiters cannot queue, so a stand-in keeps the lock free for them for a moment.
  if shadowHeld and wakeRedisson(shadow) then
    joinQueue(queue, waiters, GAP, '0', GAP_MS, '')
  end
  return held and (shadowHeld or not shadow or revoked) and 1 or 0
end

local function inspect(lock, shadow)
  return {'holder', unpack(occupant(lock, shadow) or {})}
end

local replies, count, k, a, last = {}, 0, 2, 3, #ARGV
while a <= last do
  local verb, id, lock, shadow, ok, reply = ARGV[a], ARGV[a + 1], KEYS[k]
  if interop then
    k = k + 1
    shadow = KEYS[k]
  end
  if verb == 'acquire' then
    ok, reply = pcall(acquire, lock, shadow, KEYS[k + 1], KEYS[k + 2], id, unpack(ARGV, a + 2, a + 6))
    k, a = k + 3, a + 7
  elseif verb == 'release' or verb == 'revoke' then
    ok, reply = pcall(release, lock, shadow, KEYS[k + 1], KEYS[k + 2], id, verb == 'revoke')
    k, a = k + 3, a + 2
  elseif verb == 'renew' then
    ok, reply = pcall(renew, lock, shadow, id, ARGV[a + 2])
    k, a = k + 1, a + 3
  elseif verb == 'renew-as' then
    ok, reply = pcall(renewAs, lock, shadow, id, unpack(ARGV, a + 2, a + 5))
    k, a = k + 1, a + 6
  else
    ok, reply = pcall(inspect, lock, shadow)
    k, a = k + 1, a + 2
  end
  count = count + 1
  replies[count] = ok and reply or {'error', type(reply) == 'table' and reply.err or tostring(reply)}
end
if granted then
  call('SET', counter, format('%.0f', lastToken))
end
return replies
