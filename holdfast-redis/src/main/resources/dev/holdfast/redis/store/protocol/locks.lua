-- Runs a batch of lock operations and returns one reply for each. Every operation is safe to repeat.
--
-- KEYS  the token counter (any key, if no operation acquires), then the keys of each operation
-- ARGV  the prefix, the mode ('plain', 'redisson' or 'redisson-cluster'), a second counter to keep in step or '',
--       then each operation's verb, id and arguments
--
-- lock     hash with a TTL: grant id -> '1 <token>[+<spare tokens>] <since> <claimant>', or as in shared.lua
-- queue    sorted set: request id, scored by its ticket
-- waiters  hash: request id -> '<lapses> <share> <claimant>[|<attempt> <spare tokens>]', and heartbeats as in heartbeat.lua
-- shadow   only in Redisson mode: the bare name, held beside the lock in the shape that Redisson respects
--
-- Operations, with their keys after the lock (and its shadow), and their arguments after the id:
--   acquire      queue, waiters   lease ms, claimant, how to queue, ticket, spare tokens wanted
--   acquire-as   queue, waiters   the same, then the share, and the grant that it joins
--   release      queue, waiters
--   hand-on      queue, waiters   a release that may grant to the first waiter
--   revoke       queue, waiters   reason
--   renew-as                      lease ms, token, ms held, claimant
--   renew        a run of grants, each with a reply: in place of the id, their number; then lease ms, and their ids
--   admin        in place of the id, an operation of admin.lua; then its number of keys, of arguments, and those
--
-- How to queue is '0' for not at all, or '1[ <heartbeat's ticket or 0>[|<attempt> <spare tokens>]]'. The last two are
-- the terms on which a release may grant the request.
--
-- This file is the uncontended path, and one flat loop on purpose: Redis builds a script's closures anew on each call,
-- which cost more than the commands did. Each other file is the body of a function that is called only when a batch
-- needs it: loadContended, and within that loadQueues, loadHeartbeats, handOn, loadShared and loadAdmin.

local KEYS, ARGV, call, try = KEYS, ARGV, redis.call, redis.pcall
local hasGT = rawget(redis, 'REDIS_VERSION_NUM')

-- Never shortens: a late request must not undo a longer one. GT exists from Redis 7, as does the version number.
-- It always writes, because WAIT vouches only for what its own connection has written.
-- Returns the reply of HEXISTS: 1, 0 or an error.
local function renew(key, id, lease)
  local exists = try('HEXISTS', key, id)
  if exists == 1 and (not hasGT or call('PEXPIRE', key, lease, 'GT') == 0) then
    local left = call('PTTL', key)
    call('PEXPIRE', key, left < tonumber(lease) and lease or string.format('%.0f', left))
  end
  return exists
end

-- Returns the next token, how many spare ones follow it, and the record of a grant; or nothing and an error.
-- Tokens are one rising sequence that never runs ahead of the clock, so a server that lost its data resumes above
-- them. The sequence trails the clock by at most 10 ms, and spare tokens come out of that slack.
local function stamp(tokens, sparesWanted, claimant)
  if not tokens.last then
    local next = try('INCR', KEYS[1])
    if type(next) == 'table' then
      return nil, next.err
    end
    local time = call('TIME')
    local micros = time[1] * 1e6 + time[2]
    tokens.time, tokens.micros, tokens.stored = time, micros, next
    tokens.last = (next == 1 and micros or next < micros - 10000 and micros - 5000 or next) - 1
    -- It is not among the keys, so that this goes on working if the server is sharded later. Nobody uses it then.
    local second = ARGV[3] ~= '' and tonumber(try('GET', ARGV[3]))
    if second then
      tokens.last, tokens.second = math.max(tokens.last, second), ARGV[3]
    end
  end
  local token, time = tokens.last + 1, tokens.time
  local spare = sparesWanted == '0' and 0 or math.max(0, math.min(sparesWanted, tokens.micros - token))
  tokens.last = token + spare
  -- In halves, because Lua's own conversion keeps 14 digits, %.0f is slow, and %d may have 32 bits.
  return token, spare, string.format('1 %d%08d%s %s%03d %s',
      token / 1e8, token % 1e8, spare == 0 and '' or string.format('+%d', spare), time[1], time[2] / 1000, claimant)
end

local interop = ARGV[2] ~= 'plain'
local replies, count, k, a, last = {0}, 0, 2, 4, #ARGV
local tokens, contended = {last = false, stored = false, time = false, micros = false}

-- Nothing in this loop may raise an error, or the counter would not be stored after it.
while a <= last do
  local verb, id, lock, shadow, reply = ARGV[a], ARGV[a + 1], KEYS[k], interop and KEYS[k + 1]
  local more = k + (interop and 2 or 1)

  if verb == 'acquire' or verb == 'acquire-as' then
    local lease, final, othersWait = ARGV[a + 2], a + (verb == 'acquire' and 6 or 8), 0
    local plain, queue = verb == 'acquire' and not shadow, KEYS[more]
    if plain and ARGV[a + 5] ~= '0' and ARGV[a + 4] == '1' and not contended
        and try('ZRANGE', queue, '0', '0')[1] == id and call('EXISTS', lock) == 0 then
      -- The first waiter claims a free lock, which is a third of every hand-off.
      try('ZREM', queue, id)
      try('HDEL', KEYS[more + 1], id)
      othersWait = call('EXISTS', queue)
    elseif not plain or ARGV[a + 5] ~= '0' or call('EXISTS', lock, queue) > 0 then
      contended = contended or loadContended(renew, stamp, tokens)
      reply, othersWait = contended('admit', lock, shadow, queue, KEYS[more + 1], unpack(ARGV, a + 1, final))
    end
    if not reply then
      local token, spare, record = stamp(tokens, ARGV[a + 6], ARGV[a + 3])
      if token then
        call('HSET', lock, id, record)
        call('PEXPIRE', lock, lease)
        if shadow then
          call('HSET', shadow, id, '1')
          call('PEXPIRE', shadow, lease)
        end
        reply = spare == 0 and token or {'granted', token, spare, othersWait}
      else
        reply = {'error', spare}
      end
    end
    k, a = more + 2, final + 1

  elseif verb == 'release' or verb == 'hand-on' or verb == 'revoke' then
    local removed, reason = try('HDEL', lock, id), verb == 'revoke' and ARGV[a + 2]
    if removed == 1 and not reason and not shadow and call('EXISTS', KEYS[more]) == 0 then
      reply = 1
    else
      contended = contended or loadContended(renew, stamp, tokens)
      reply = contended('released', lock, shadow, KEYS[more], KEYS[more + 1], id, removed, reason, verb == 'hand-on')
    end
    k, a = more + 2, a + (reason and 3 or 2)

  elseif verb == 'admin' then
    local nextKey, final = k + ARGV[a + 2], a + 3 + ARGV[a + 3]
    contended = contended or loadContended(renew, stamp, tokens)
    reply = contended('admin', id, {unpack(KEYS, k, nextKey - 1)}, unpack(ARGV, a + 4, final))
    k, a = nextKey, final + 1

  elseif verb == 'renew' then
    local lease, final, step = ARGV[a + 2], a + 2 + id, more - k
    for at = a + 3, final do
      if reply then
        count = count + 1
        replies[count] = reply
      end
      id, lock, shadow, k = ARGV[at], KEYS[k], interop and KEYS[k + 1], k + step
      if renew(lock, id, lease) == 1 and (not shadow or renew(shadow, id, lease) == 1) then
        reply = 1
      else
        contended = contended or loadContended(renew, stamp, tokens)
        reply = contended('renew', lock, shadow, id, lease)
      end
    end
    a = final + 1

  else
    contended = contended or loadContended(renew, stamp, tokens)
    reply = contended('renew', lock, shadow, unpack(ARGV, a + 1, a + 5))
    k, a = more, a + 6
  end

  count = count + 1
  replies[count] = reply
end

if tokens.last ~= tokens.stored then
  call('SET', KEYS[1], string.format('%d%08d', tokens.last / 1e8, tokens.last % 1e8))
end
if tokens.second then
  call('SET', tokens.second, call('GET', KEYS[1]))
end
-- A lone number reads the same to the client as a list of one, and costs less.
return count == 1 and type(replies[1]) == 'number' and replies[1] or replies
