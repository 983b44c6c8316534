-- For wrk: asks for one signature after another, each with a nonce of its own, and prints the outcome as JSON.
-- Arguments: the token, a file of senders, the first nonce, the milliseconds to wait between a connection's requests,
-- how many payees and subjects to use, where 0 is one payee and no subject, the number of calls in each request,
-- and 1 to give each request an idempotency key.
local body = '{"jsonrpc":"2.0","id":1,"method":"eth_signTransaction","params":[{"from":"%s","chainId":1,"nonce":%d,'
    .. '"to":"0x%08x35353535353535353535353535353535","value":1,"gas":21000,"maxFeePerGas":30000000000,'
    .. '"maxPriorityFeePerGas":1000000000}]}'
local head = "POST / HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\n%sContent-Length: %d\r\n\r\n"
local threads = {}

function setup(thread) table.insert(threads, thread) end

function init(args)
    senders = {}
    for line in io.lines(args[2]) do table.insert(senders, line) end
    token, nonce, pause, unsigned = args[1], tonumber(args[3]), tonumber(args[4]), 0
    payees, subjects, batch = tonumber(args[5]), tonumber(args[6]), tonumber(args[7] or 1)
    keyed = args[8] == "1"
    -- A pause of random length keeps the connections from falling into step.
    if pause > 0 then delay = function() return math.random(0, 2 * pause) end end
end

local function call()
    nonce = nonce + 1
    local payee = payees > 0 and (math.random(payees) - 1) * 40503 % 2^32 or 0x35353535
    return body:format(senders[math.random(#senders)], nonce, payee)
end

function request()
    local text = call()
    if batch > 1 then
        local calls = {text}
        for index = 2, batch do calls[index] = call() end
        text = "[" .. table.concat(calls, ",") .. "]"
    end
    local subject = subjects > 0 and ("Coffer-Subject: customer-%d\r\n"):format(nonce % subjects) or ""
    local key = keyed and ("Idempotency-Key: payment-%d\r\n"):format(nonce) or ""
    return head:format(token, subject .. key, #text) .. text
end

function response(_, _, text)
    if not text:find('"result":"0x02', 1, true) then unsigned = unsigned + 1 end
end

function done(summary, latency)
    local errors = summary.errors
    local failed = threads[1]:get("unsigned") + errors.connect + errors.read + errors.write + errors.timeout
    print(('{"count":%d,"rate":%f,"median":%f,"p99":%f,"failed":%d}'):format(
        summary.requests, summary.requests / summary.duration * 1e6, latency:percentile(50) / 1000,
        latency:percentile(99) / 1000, failed))
end
