-- A place lives until its own end, or for as long as a heartbeat of its client covers it. That is a field of waiters:
--
--   '@<client id>' -> '<lapses> <the lowest ticket that it covers>'
--
-- The client names the ticket of its first waiter, so a place that it has abandoned is not covered once it is in front.

local millis, digits, PLACE_MS = ...
local call, match = redis.call, string.match

local heartbeats = {}
-- What this call has read or written, by key and field.
local known = {}

local function fieldOf(id)
  return '@' .. (match(id, '^(.*):') or '')
end

function heartbeats.beat(waiters, id, ticket)
  local field, value = fieldOf(id), digits(millis + PLACE_MS) .. ' ' .. ticket
  known[waiters .. field] = value
  call('HSET', waiters, field, value)
  call('PEXPIRE', waiters, PLACE_MS)
end

-- Returns until when a heartbeat covers a place, or zero. It drops a heartbeat that has stopped.
function heartbeats.endOf(waiters, id, ticket)
  local field = fieldOf(id)
  local value = known[waiters .. field] or call('HGET', waiters, field) or ''
  local lapses, lowest = match(value, '^(%d+) (%d+)')
  if lapses and lapses - millis <= 0 then
    value = ''
    call('HDEL', waiters, field)
  end
  known[waiters .. field] = value
  return lapses and ticket - lowest >= 0 and tonumber(lapses) or 0
end

return heartbeats
