-- Reads the numbers in the arguments of :IntentLangDryRun.
local M = {}

--- Reads a number as people write it: `0.3`, `30%`, `2,000` or `$0.05`. Other text stays text.
function M.parse(text)
  local bare = text:gsub('^%$', '')
  if bare:gsub(',%d%d%d', ''):match('^[1-9]%d?%d?$') and not bare:find(',%d%d%d%d') then
    bare = bare:gsub(',', '')
  end
  return tonumber((bare:gsub('(%d)%%$', '%1e-2'))) or text
end

--- Reads the number for a key. No share is above 1, so there a bare `99.9` is a percentage.
function M.parse_value(key, text)
  local value = M.parse(text)
  local is_percentage = key:find('rate$') and text:find('^[%d.]+$') and type(value) == 'number' and value > 1 and value <= 100
  return is_percentage and M.parse(text .. '%') or value
end

return M
