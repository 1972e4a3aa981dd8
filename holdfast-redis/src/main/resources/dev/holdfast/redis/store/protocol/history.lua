-- The history: one hash, so that a slot's migration and a proxy treat it as a whole. It needs no command beyond those
-- of the locks. Each operation takes its key, and then its arguments. Times are milliseconds.
--
-- head       '<first page> <last page> <bytes> <when the newest page that was removed for lack of room was written>'
-- page:<n>   texts, joined
-- about:<n>  '<last written> <lapses> <bytes>'
local call, try = redis.call, redis.pcall

-- A shorter page takes the next text too, which bounds the number of fields that Redis frees when the key lapses.
local PAGE_BYTES, READ_BYTES, MAX_REMOVED = 4096, 262144, 256

local time = call('TIME')
local micros = time[1] * 1e6 + time[2]
local now = math.floor(micros / 1000)

local function numbers(key, field)
  local values = {}
  for word in string.gmatch(call('HGET', key, field) or '', '%d+') do
    values[#values + 1] = tonumber(word)
  end
  return unpack(values)
end

local function words(...)
  return string.format(string.rep('%.0f ', select('#', ...) - 1) .. '%.0f', ...)
end

local function trim(key, first, last, bytes, cutAt, maxBytes)
  for _ = 1, MAX_REMOVED do
    local written, lapses, size = numbers(key, 'about:' .. first)
    if first == last or (size and lapses > now and bytes <= maxBytes) then
      break
    end
    call('HDEL', key, 'page:' .. first, 'about:' .. first)
    first, bytes, cutAt = first + 1, bytes - (size or 0), size and lapses > now and written or cutAt
  end
  call('HSET', key, 'head', words(first, last, bytes, cutAt))
  return cutAt
end

local operations = {}

-- Returns the time in microseconds.
function operations.open(key)
  local first, last, bytes, cutAt = numbers(key, 'head')
  if cutAt and first < last and (select(2, numbers(key, 'about:' .. first)) or 0) <= now then
    trim(key, first, last, bytes, cutAt, bytes)
  end
  return micros
end

-- Returns {'history', the time in microseconds, when the last cut was written}.
function operations.append(key, text, keepMs, maxBytes)
  local first, last, bytes, cutAt = numbers(key, 'head')
  if not cutAt then
    first, last, bytes, cutAt = 1, 0, 0, 0
  end
  local _, lapses, size = numbers(key, 'about:' .. last)
  local page = size and size < PAGE_BYTES and lapses > now and call('HGET', key, 'page:' .. last)
  if not page then
    last, lapses, page = last + 1, 0, ''
  end
  -- The first write, so that a server at maxmemory refuses it.
  call('HSET', key, 'page:' .. last, page .. text,
      'about:' .. last, words(now, math.max(lapses, now + keepMs), #page + #text))
  if call('PTTL', key) < tonumber(keepMs) then
    call('PEXPIRE', key, keepMs)
  end
  -- The history must not take the room that locks need.
  local info = try('INFO', 'memory')
  local room = type(info) == 'string' and tonumber(string.match(info, '\nmaxmemory:(%d+)')) or 0
  local limit = math.min(tonumber(maxBytes), room > 0 and room / 10 or math.huge)
  return {'history', micros, trim(key, first, last, bytes + #text, cutAt, limit)}
end

-- Returns the same, then the page to go on with or 0, when that was written, and the pages from the newest backwards.
function operations.read(key, from)
  local first, last, _, cutAt = numbers(key, 'head')
  local reply, size = {'history', micros, cutAt or 0, 0, 0}, 0
  for n = cutAt and math.min(tonumber(from) or last, last) or 0, first or 1, -1 do
    if size >= READ_BYTES then
      reply[4], reply[5] = n, numbers(key, 'about:' .. n) or now
      break
    end
    reply[#reply + 1] = call('HGET', key, 'page:' .. n) or ''
    size = size + math.max(#reply[#reply], PAGE_BYTES)
  end
  return reply
end

return operations
