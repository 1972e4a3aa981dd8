-- The queues of waiters. The operations of one call share what any of them has read of a queue's front.

local millis, digits, plus, tell, work = ...
local call, match = redis.call, string.match

local PLACE_MS = '1500'
-- How far into a queue an operation looks.
local WINDOW = 128
-- For each queue, its first live places in order, and the same by id.
local fronts = {}

local loadedHeartbeats

local function heartbeats()
  loadedHeartbeats = loadedHeartbeats or loadHeartbeats(millis, digits, PLACE_MS)
  return loadedHeartbeats
end

-- Returns a ticket behind all in the queue, also if the clock has gone back, or stands still as it does in a batch.
local function nextTicket(queue, micros)
  local last = tonumber(call('ZRANGE', queue, '-1', '-1', 'WITHSCORES')[2]) or 0
  return digits(math.max(micros, last + 1))
end

-- Tells whether the place is new.
local function join(queue, waiters, id, ticket, description, placeMs)
  local new, front = call('ZADD', queue, 'NX', ticket, id) == 1, fronts[queue]
  call('HSET', waiters, id, digits(millis + (placeMs or PLACE_MS)) .. ' ' .. description)
  call('PEXPIRE', queue, PLACE_MS)
  call('PEXPIRE', waiters, PLACE_MS)
  if new and front and front[1] and tonumber(ticket) <= front[#front].ticket then
    fronts[queue] = nil
  end
  return new
end

-- Tells whether there was such a place.
local function leave(queue, waiters, id)
  local front = fronts[queue]
  if front and front.byId[id] then
    local index = 1
    while front[index].id ~= id do
      index = index + 1
    end
    table.remove(front, index)
    front.byId[id] = nil
  end
  return call('ZREM', queue, id) == 1 and call('HDEL', waiters, id)
end

-- Returns the live place at this index, and drops dead ones on the way. Indexes are asked for in order, from 1.
-- It returns nil at the end of the queue or at the asker's own place, and false if this call has worked enough.
local function placeAt(queue, waiters, index, asker)
  fronts[queue] = fronts[queue] or {byId = {}}
  local front = fronts[queue]
  while not front[index] do
    if not work.take(work.PLACE) then
      return false
    end
    local at = index == 1 and '0' or index - 1
    local id, ticket = unpack(call('ZRANGE', queue, at, at, 'WITHSCORES'))
    if not id or id == asker then
      return nil
    end
    local own, share = match(call('HGET', waiters, id) or '', '^(%d+) (%S+)')
    local leftMs = own and own - millis or 0
    if own and leftMs <= 0 then
      leftMs = heartbeats().endOf(waiters, id, ticket) - millis
    end
    if leftMs > 0 then
      front[index] = {id = id, ticket = tonumber(ticket), leftMs = leftMs, share = share}
      front.byId[id] = true
    else
      leave(queue, waiters, id)
    end
  end
  local place = front[index]
  if place.id == asker then
    return nil
  end
  -- Permits take longer to add up than readers.
  return work.take(place.share == 'r' and 1 or 4) and place
end

-- Tells whether this call has seen a whole window of places ahead of a request.
local function isBeyondWindow(queue, id, ticket)
  local front = fronts[queue]
  return front[WINDOW] and not front.byId[id] and (ticket == '0' or tonumber(ticket) >= front[WINDOW].ticket)
end

-- Tells the waiters that now fit. Each claims its grant itself: one that may be dead cannot be given a whole lease.
-- Those that also fitted beside what was taken before have been told already. False means that it did not finish.
local function wake(lock, queue, waiters, taken, before)
  for index = 1, WINDOW do
    local place = taken ~= 'x' and placeAt(queue, waiters, index)
    if not place then
      return taken == 'x' or place == nil
    end
    taken = plus(taken, place.share)
    if not taken then
      break
    end
    before = before and plus(before, place.share)
    if not before and not place.woken then
      place.woken = true
      tell('wake', place.id, '', lock)
    end
  end
  return true
end

-- A release wakes one window of a long queue of readers, and each of those wakes the next that comes into it.
local function wakeLastInWindow(lock, queue)
  local id = call('ZRANGE', queue, WINDOW - 1, WINDOW - 1)[1]
  if id then
    tell('wake', id, '', lock)
  end
end

-- One constructor, because a table that grows is rebuilt several times, in every call.
return {heartbeats = heartbeats, nextTicket = nextTicket, join = join, leave = leave, placeAt = placeAt,
    isBeyondWindow = isBeyondWindow, wake = wake, wakeLastInWindow = wakeLastInWindow}
