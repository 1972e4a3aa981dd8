-- Queues, wake-ups and Redisson. This file is the body of a function that locks.lua calls when a batch needs it. It
-- returns a function that runs one of the operations below by name, and turns an error into that operation's reply.

local renew = ...
local call, try = redis.call, redis.pcall
local time = call('TIME')
local micros = time[1] * 1e6 + time[2]
local millis = math.floor(micros / 1000)

local PLACE_MS, REFRESH_MS, POLL_MS = '1500', 750, 100
local GAP, GAP_MS = 'redisson', 50
local prefix, operations = ARGV[1], {}

local function digits(number)
  return string.format('%d%08d', number / 1e8, number % 1e8)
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
  call('ZADD', queue, 'NX', ticket, id)
  call('HSET', waiters, id, digits(millis + placeMs) .. ' ' .. claimant)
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

-- Returns nothing, and whether other clients wait, if the request is to be granted. Otherwise it returns the token of a
-- grant that it already has, or {'busy', ticket, retry ms, whether to listen to Redisson, occupant...}.
function operations.admit(lock, shadow, queue, waiters, id, lease, claimant, wait, ticket)
  local holder, blockedMs, outsider = occupant(lock, shadow)
  if holder and holder[2] == id then
    if renew(lock, id, lease) and (not shadow or renew(shadow, id, lease)) then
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
      return nil, call('EXISTS', queue)
    end
    outsider = first == GAP
  end

  if wait == '1' then
    ticket = ticket == '0' and digits(micros) or ticket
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

-- Does what follows the removal of a grant, or the attempt at it.
function operations.released(lock, shadow, queue, waiters, id, held, revoked)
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

function operations.inspect(lock, shadow)
  return {'holder', unpack(occupant(lock, shadow) or {})}
end

-- Records who a grant was handed to inside its client.
function operations.relabel(lock, id, token, heldMs, claimant)
  call('HSET', lock, id, '1 ' .. token .. ' ' .. digits(millis - heldMs) .. ' ' .. claimant)
end

return function(name, ...)
  local ok, reply, othersWait = pcall(operations[name], ...)
  if ok then
    return reply, othersWait
  end
  return {'error', type(reply) == 'table' and reply.err or tostring(reply)}
end
