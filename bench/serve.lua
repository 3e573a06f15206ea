-- Turns for wrk, on the bundled restaurants. Arguments: `acts` or `text`, how many conversations, and how many turns
-- each has before it ends. With a fourth argument they stay open instead, and wrk exits after one round.
local foods = {"thai", "greek", "turkish", "japanese", "italian", "indian"}
local areas = {"north", "south", "riverside"}
local prices = {"cheap", "moderate", "expensive"}

local function pick(values, number) return values[number % #values + 1] end

local function unsure(slot, values, number)
  local score = 0.5 + number % 41 / 100
  return ([["acts":[{"act":"inform(%s=\"%s\")","score":%.2f},{"act":"inform(%s=\"%s\")","score":0.1}] ]])
      :format(slot, pick(values, number), score, slot, pick(values, number + 1))
end

local function said(kind, number, turn)
  if kind == "text" then
    return ('"text":"%s"'):format(pick({
      ("I would like some %s food"):format(pick(foods, number)),
      ("in the %s please"):format(pick(areas, math.floor(number / 6))),
      ("something %s"):format(pick(prices, number)), "is there anything else?", "what is the phone number?"}, turn))
  end
  return pick({unsure("food", foods, number), unsure("area", areas, math.floor(number / 6)),
               unsure("price", prices, number), '"acts":[{"act":"reqalts()"}]', '"acts":[{"act":"request(phone)"}]'}, turn)
end

local requests, sent, answered = {}, 0, 0

-- The requests are made beforehand, so that the client's work is not measured.
function init(arguments)
  local kind, conversations, turns, stay_open = arguments[1], arguments[2], tonumber(arguments[3]), arguments[4]
  for turn = 0, turns - 1 do
    local ending = turn == turns - 1 and not stay_open and ',"end":true' or ""
    for number = 1, conversations do
      local body = ('{"id":"%s-%d",%s%s}'):format(kind, number, said(kind, number, turn), ending)
      requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
    end
  end
  if not stay_open then
    response = nil  -- wrk then skips the bodies, as it does for /health.
  end
end

function request()
  sent = sent % #requests + 1
  return requests[sent]
end

function response(status)
  answered = answered + 1
  if status == 200 and answered < #requests then return end
  print(status == 200 and "all answered" or "status " .. status)
  os.exit(0)
end
