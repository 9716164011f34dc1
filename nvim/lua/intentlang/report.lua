-- Arranges the dry-run window: the standard cases, the verdict, the controls and the report.
local parts = require('intentlang.parts')

local M = {}

--- Returns those of the parts that have one of the types, and the others.
local function split(all, types)
  local chosen, others = {}, {}
  for _, part in ipairs(all) do
    table.insert(vim.list_contains(types, part.type) and chosen or others, part)
  end
  return chosen, others
end

--- Returns a report's tables without the words around them.
local function tables_of(all)
  local tables = split(all, { 'table' })
  for _, section in ipairs((split(all, { 'section' }))) do
    vim.list_extend(tables, tables_of(section.parts))
  end
  return tables
end

local function control(name, text)
  return { parts.line(text, 'Underlined', { type = name }) }
end

local function problem_parts(problem)
  return { { type = 'verdict', tone = 'bad', text = problem } }
end

local function search_lines(search, draw)
  if search.is_running then
    return { parts.line('Trying strategies…', 'Comment') }
  elseif search.problem then
    return draw(problem_parts(search.problem))
  elseif not search.report then
    return control('find', 'Find a strategy')
  end
  -- The window's last line already has the footnote.
  local _, found = split(search.report.parts, { 'footnote' })
  local verdicts, others = split(found, { 'verdict' })
  return draw(vim.list_extend(verdicts, others))
end

local function result_blocks(scenario, view, draw)
  local verdicts, others = split(view.parts, { 'verdict' })
  local sentences, rest = split(others, { 'sentence' })
  local footnotes, body = split(rest, { 'footnote' })
  local is_forecast = #split(body, { 'timeline' }) == 0
  local is_tunable = not view.is_replay and (scenario.expect or is_forecast)
  -- The table with which a report opens backs its verdict up.
  local summary = body[1].type == 'table' and table.remove(body, 1) or nil
  return {
    draw(vim.list_extend(verdicts, sentences)),
    draw({ summary }),
    is_tunable and search_lines(view.search, draw) or {},
    draw(body),
    scenario.compare and {} or control('compare', 'Compare runtimes'),
    draw(footnotes),
  }
end

--- A view has `parts` or a `problem`, a `search`, and perhaps `cases`, what was `applied`, and
--- `is_replay`.
function M.lines(scenario, view)
  local function draw(some)
    return parts.lines(some, function(action)
      return action.type == 'case' and vim.deep_equal(action.faults, scenario.faults)
    end)
  end
  local kind = scenario.pipeline and 'pipeline' or 'agent'
  local lines = {
    parts.line(('Dry run of %s "%s"'):format(kind, scenario[kind]), 'Title'),
    parts.line('<Enter> runs a case, opens a count, or jumps to what decided a step. q closes.', 'Comment'),
  }
  local blocks = {
    view.cases and draw(tables_of(view.cases.parts)) or {},
    view.is_replay and control('back', 'Back to the forecast') or {},
    view.applied and control('undo', 'Undo ' .. view.applied) or {},
  }
  vim.list_extend(blocks, view.problem and { draw(problem_parts(view.problem)) } or result_blocks(scenario, view, draw))
  for _, block in ipairs(blocks) do
    if #block > 0 then
      table.insert(lines, parts.line(''))
      vim.list_extend(lines, block)
    end
  end
  return lines
end

return M
