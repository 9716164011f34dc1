-- The arguments of :IntentLangDryRun: faults as `--fault` spells them, and `key=value`.
local numbers = require('intentlang.numbers')
local server = require('intentlang.server')

local M = {}

local NUMBERS = require('intentlang.keys').numbers
local OBJECTIVE = require('intentlang.keys').objective

--- Returns the faults, and the scenario's other keys.
function M.parse(words)
  local faults, keys = {}, {}
  for _, word in ipairs(words) do
    local key, value = word:match('^([%w_]+)=(.*)')
    local agent, delegate = word:match('^route=(.-)=(.*)')
    if agent then
      keys.route = vim.tbl_extend('force', keys.route or {}, { [agent] = delegate })
    elseif key == 'degraded' then
      keys.degraded = vim.list_extend(keys.degraded or {}, vim.split(value, ',', { trimempty = true }))
    elseif key == 'compare' then
      keys.compare = value ~= 'false'
    elseif OBJECTIVE[key] then
      keys.expect = keys.expect or {}
      keys.expect[key] = NUMBERS[key] and numbers.parse_value(key, value) or value
    elseif key then
      keys[key] = NUMBERS[key] and numbers.parse(value) or value
    else
      table.insert(faults, (word:gsub(',rate=([^,]+)', function(rate)
        return ',rate=' .. numbers.parse_value('rate', rate)
      end)))
    end
  end
  return faults, keys
end

function M.complete(typed)
  local subject = server.ask_now('subjectAt', server.cursor())
  local choices = subject and server.ask_now('describe', subject)
  if not choices then
    return {}
  end
  local words = {}
  local function offer(key, values)
    -- First the keys alone, or every target would come with twenty errors.
    local is_typed = vim.startswith(typed, key .. '=')
    for _, value in ipairs(is_typed and values or { values[1] and '' }) do
      table.insert(words, vim.fn.escape(key .. '=' .. value, ' \\'))
    end
  end
  for _, target in ipairs(choices.targets) do
    offer(target.on, target.errors)
  end
  for _, route in ipairs(choices.routes) do
    offer('route=' .. route.agent, route.delegates)
  end
  offer('runtime', choices.runtimes)
  offer('environment', choices.environments)
  offer('runs', { '1000' })
  offer('traffic', { '5/s,10m' })
  offer('profile', (server.ask_now('outline', subject) or {}).profiles or {})
  offer('compare', { 'true' })
  for key in vim.spairs(OBJECTIVE) do
    offer(key, { '' })
  end
  return vim.tbl_filter(function(word)
    return vim.startswith(word, typed)
  end, words)
end

return M
