-- The shared frontier's operations. Each is atomic, and idempotent, in case its reply is lost.
-- KEYS[1] is the hash that describes the run, and the other keys are named after it.
local run, operation, id, crawler, batch_count = KEYS[1], ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
local seen = run .. ':seen'                    -- by item digest: whether its fetch was counted
local queue_sizes = run .. ':queue_sizes'      -- by queue: the number of incomplete items
local streams = run .. ':streams'              -- the names of the queues' streams
local fetch_counts = run .. ':fetch_counts'    -- by seed
local last_requests = run .. ':last_requests'  -- by origin: the time of its last request
local pauses = run .. ':pauses'                -- by origin: the end of its pause
local lock = run .. ':lock'                    -- the crawler that is committing the run
-- These two outlive the run, for the crawlers that notice its end late.
local seed_scopes, ended = run .. ':seed_scopes:' .. id, run .. ':ended:' .. id
local GROUP = 'crawlers'
local call = redis.call

-- Microseconds by Redis's clock, so the crawlers' clocks need not agree.
local function get_time()
  local time = call('TIME')
  return time[1] * 1000000 + time[2]
end

local function read_hash(hash)
  local flat, fields = call('HGETALL', hash), {}
  for i = 1, #flat, 2 do fields[flat[i]] = flat[i + 1] end
  return fields
end

local function get_stream(queue) return run .. ':queue:' .. queue end

local operations = {}

function operations.add(items)
  local added, is_sealed = 0, call('HGET', run, 'is_sealed')
  for _, item in ipairs(items) do
    local digest, queue, serialized = unpack(item)
    if not is_sealed and call('HSETNX', seen, digest, 0) == 1 then
      local stream = get_stream(queue)
      if call('SADD', streams, stream) == 1 then
        call('XGROUP', 'CREATE', stream, GROUP, 0, 'MKSTREAM')
      end
      call('XADD', stream, '*', 'item', serialized)
      call('HINCRBY', queue_sizes, queue, 1)
      added = added + 1
    end
  end
  call('HSET', run, crawler, batch_count + 1)
  return added
end

function operations.get_counts()
  return {read_hash(queue_sizes), read_hash(fetch_counts)}
end

function operations.claim(queue, lease)
  local stream, entry = get_stream(queue), nil
  if call('EXISTS', stream) == 0 then return end
  local abandoned = call('XPENDING', stream, GROUP, 'IDLE', lease, '-', '+', 1)[1]
  if abandoned then
    entry = call('XCLAIM', stream, GROUP, crawler, 0, abandoned[1])[1]
  else
    local read = call('XREADGROUP', 'GROUP', GROUP, crawler, 'COUNT', 1, 'STREAMS', stream, '>')
    entry = read and read[1][2][1]
  end
  return entry and {stream, entry[1], entry[2][2]}
end

-- Set the idle time of this crawler's claims: 0 renews them, and a whole lease releases them.
function operations.set_idle_time(claims, idle, lease)
  for _, claim in ipairs(claims) do
    local stream, entry = unpack(claim)
    if call('XPENDING', stream, GROUP, entry, entry, 1, crawler)[1] then
      call('XCLAIM', stream, GROUP, crawler, 0, entry, 'IDLE', idle, 'JUSTID')
    end
  end
  if call('GET', lock) == crawler then call('PEXPIRE', lock, lease - idle) end
end

function operations.complete(queue, stream, entry)
  call('XACK', stream, GROUP, entry)
  if call('XDEL', stream, entry) == 1 and call('HINCRBY', queue_sizes, queue, -1) == 0 then
    call('HDEL', queue_sizes, queue)
  end
end

function operations.consume_page_quota(digest, seed, max_pages)
  if call('HGET', seen, digest) == '1' then return true end
  if tonumber(call('HGET', run, 'fetch_count') or 0) >= max_pages then return false end
  call('HSET', seen, digest, 1)
  call('HINCRBY', run, 'fetch_count', 1)
  call('HINCRBY', fetch_counts, seed, 1)
  return true
end

function operations.reserve(origin, interval)
  local last, paused = call('HGET', last_requests, origin) or 0, call('HGET', pauses, origin) or 0
  local wait = math.max(last + interval, tonumber(paused)) - get_time()
  if wait > 0 then return wait end
  call('HSET', last_requests, origin, get_time())
  return 0
end

function operations.pause(origin, length)
  call('HSET', pauses, origin, math.max(call('HGET', pauses, origin) or 0, get_time() + length))
end

function operations.set_seed_scope(seed, scope)
  call('HSET', seed_scopes, seed, scope)
end

function operations.seal()
  if call('EXISTS', queue_sizes) == 1 then return false end
  call('HSET', run, 'is_sealed', 1)
  return true
end

function operations.lock(lease)
  call('SET', lock, crawler, 'NX', 'PX', lease)
  return call('GET', lock) == crawler
end

function operations.finish(ttl)
  for _, stream in ipairs(call('SMEMBERS', streams)) do call('UNLINK', stream) end
  call('UNLINK', run, seen, queue_sizes, streams, fetch_counts, last_requests, pauses, lock)
  call('SET', ended, 1, 'EX', ttl)
  call('EXPIRE', seed_scopes, ttl)
end

if operation == 'join' then
  call('HSETNX', run, 'id', id)
  return cjson.encode(call('HGET', run, 'id'))
end
if call('EXISTS', ended) == 0 then
  -- A crawler never adds a link twice, so it must stop if Redis has lost any of its writes.
  if call('HGET', run, 'id') ~= id or tonumber(call('HGET', run, crawler) or 0) < batch_count then
    return redis.error_reply('LOSTWRITES the run lacks acknowledged writes')
  end
elseif operation ~= 'get_seed_scopes' then
  return 'null'
end
if operation == 'get_seed_scopes' then return cjson.encode(read_hash(seed_scopes)) end
return cjson.encode(operations[operation](unpack(cjson.decode(ARGV[5]))) or false)
