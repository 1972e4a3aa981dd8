-- Runs a batch of lock operations and returns one reply for each. Every operation is safe to repeat.
--
-- KEYS  the token counter, then the keys of each operation
-- ARGV  the prefix, the mode ('plain' or 'redisson'), then the verb, the id and the arguments of each operation
--
-- lock     hash with a TTL: grant id -> '1 <token> <since> <claimant>'
-- queue    sorted set: request id, scored by its ticket
-- waiters  hash: request id -> '<lapses> <claimant>'
-- shadow   only in Redisson mode: the bare name, held beside the lock in the shape that Redisson respects
--
-- Operations, with their keys after the lock (and its shadow), and their arguments after the id:
--   acquire          queue, waiters   lease ms, claimant, whether to queue, ticket, spare tokens wanted
--   release, revoke  queue, waiters
--   renew                             lease ms
--   renew-as                          lease ms, token, ms held, claimant
--   holder
--
-- This file is the uncontended path, and one flat loop on purpose: Redis builds a script's closures anew on each call,
-- which cost more than the commands did. The rest is in contended.lua, defined before this file as loadContended.

-- Never shortens: a late request must not undo a longer one. GT exists from Redis 7, as does the version number.
local function renew(key, id, lease)
  if redis.pcall('HEXISTS', key, id) ~= 1 then
    return false
  elseif rawget(redis, 'REDIS_VERSION_NUM') then
    redis.call('PEXPIRE', key, lease, 'GT')
  elseif redis.call('PTTL', key) < tonumber(lease) then
    redis.call('PEXPIRE', key, lease)
  end
  return true
end

local KEYS, ARGV, call = KEYS, ARGV, redis.call
local interop = ARGV[2] == 'redisson'
local replies, count, k, a, last = {0}, 0, 2, 3, #ARGV
local contended, time, micros, storedToken, lastToken

while a <= last do
  local verb, id, lock, shadow, reply = ARGV[a], ARGV[a + 1], KEYS[k], interop and KEYS[k + 1]
  k = k + (interop and 2 or 1)

  if verb == 'acquire' then
    local lease, othersWait = ARGV[a + 2], 0
    if shadow or ARGV[a + 5] ~= '0' or call('EXISTS', lock, KEYS[k]) > 0 then
      contended = contended or loadContended(renew)
      reply, othersWait = contended('admit', lock, shadow, KEYS[k], KEYS[k + 1], unpack(ARGV, a + 1, a + 5))
    end

    -- Nothing from here on may raise an error, or the counter would not be stored after the loop.
    -- Tokens are one rising sequence that never runs ahead of the clock, so a server that lost its data resumes above
    -- them. The sequence trails the clock by at most 10 ms, and spare tokens come out of that slack.
    if not reply and not lastToken then
      local next = redis.pcall('INCR', KEYS[1])
      if type(next) == 'table' then
        reply = {'error', next.err}
      else
        time = call('TIME')
        micros, storedToken = time[1] * 1e6 + time[2], next
        lastToken = (next == 1 and micros or next < micros - 10000 and micros - 5000 or next) - 1
      end
    end

    if not reply then
      local token = lastToken + 1
      local spare = ARGV[a + 6] == '0' and 0 or math.max(0, math.min(ARGV[a + 6], micros - token))
      lastToken = token + spare
      -- In halves, because Lua's own conversion keeps 14 digits, %.0f is slow, and %d may have 32 bits.
      call('HSET', lock, id,
          string.format('1 %d%08d %s%03d %s', token / 1e8, token % 1e8, time[1], time[2] / 1000, ARGV[a + 3]))
      call('PEXPIRE', lock, lease)
      if shadow then
        call('HSET', shadow, id, '1')
        call('PEXPIRE', shadow, lease)
      end
      reply = spare == 0 and token or {'granted', token, spare, othersWait}
    end
    k, a = k + 2, a + 7

  elseif verb == 'release' or verb == 'revoke' then
    local held = redis.pcall('HDEL', lock, id) == 1
    if held and verb == 'release' and not shadow and call('EXISTS', KEYS[k]) == 0 then
      reply = 1
    else
      contended = contended or loadContended(renew)
      reply = contended('released', lock, shadow, KEYS[k], KEYS[k + 1], id, held, verb == 'revoke')
    end
    k, a = k + 2, a + 2

  elseif verb == 'holder' then
    contended = contended or loadContended(renew)
    reply = contended('inspect', lock, shadow)
    a = a + 2

  else
    reply = renew(lock, id, ARGV[a + 2]) and (not shadow or renew(shadow, id, ARGV[a + 2])) and 1 or 0
    if verb == 'renew-as' and reply == 1 then
      contended = contended or loadContended(renew)
      contended('relabel', lock, id, unpack(ARGV, a + 3, a + 5))
    end
    a = a + (verb == 'renew' and 3 or 6)
  end

  count = count + 1
  replies[count] = reply
end

if lastToken ~= storedToken then
  call('SET', KEYS[1], string.format('%d%08d', lastToken / 1e8, lastToken % 1e8))
end
-- A lone number reads the same to the client as a list of one, and costs less.
return count == 1 and type(replies[1]) == 'number' and replies[1] or replies
