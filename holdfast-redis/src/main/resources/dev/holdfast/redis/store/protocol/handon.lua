-- Grants a free lock to the first waiter, if that has asked for it, and tells whether it did. The waiter may be dead, so
-- the grant ends when its place would have, and the new holder must lengthen it.

local lock, queue, waiters, queues, millis, digits, tell, stamp, tokens = ...
local call = redis.call

-- With less left than this, the waiter would claim the grant anyway.
local SHORTEST_MS = 600
local OFFER = '^(%d+) x ([^|]*|[^|]*|[^|]*|[^|]*|[^|]*)|(%d+) (%d+)$'

local first = queues.placeAt(queue, waiters, 1)
local lapses, claimant, attempt, sparesWanted = string.match(first and call('HGET', waiters, first.id) or '', OFFER)
if not lapses or lapses - millis < SHORTEST_MS then
  return false
end
local token, spare, record = stamp(tokens, sparesWanted, claimant)
if not token then
  return false
end
call('HSET', lock, first.id, record)
call('PEXPIRE', lock, lapses - millis)
queues.leave(queue, waiters, first.id)
tell('granted', first.id, string.format('%s %d %d %s', digits(token), spare, call('EXISTS', queue), attempt), lock)
return true
