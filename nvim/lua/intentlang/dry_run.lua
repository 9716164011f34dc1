-- Runs dry runs, and keeps the one on show up to date.
local arguments = require('intentlang.arguments')
local parts = require('intentlang.parts')
local report = require('intentlang.report')
local server = require('intentlang.server')
local strategies = require('intentlang.strategies')
local window = require('intentlang.window')

local M = {}

-- The source buffer and the scenario that is shown.
local buffer, scenario
-- The keys that single out one run of a forecast, and the program's names at the last good run.
local replay, names
-- What is on show, and the strategy that can be undone.
local view, applied
local cancel = function() end

local function complain(problem)
  vim.notify('IntentLang: ' .. problem, vim.log.levels.ERROR)
end

local function ask_for_cases(source, keys, done)
  -- The routes of the case on show would steer all the others too.
  local without = { case_route = vim.NIL }
  -- With any of these the server would run one scenario.
  for _, key in ipairs({ 'faults', 'runs', 'requests', 'abort_at', 'traffic', 'trace', 'assume', 'expect', 'compare' }) do
    without[key] = vim.NIL
  end
  return server.ask(source, 'simulate', vim.tbl_extend('force', keys, without), done)
end

--- Gives a scenario the faults of a case, and the routes and branches that reach them.
local function adopt(keys, case)
  keys.faults, keys.case_route, keys.assume = case.faults, case.route, case.assume
  return keys
end

--- Returns the server's argument. A forecast sends requests every way, so it needs no case's routes.
local function argument_of(keys)
  local is_forecast = keys.traffic or (tonumber(keys.runs) or 1) > 1
  local argument = vim.tbl_extend('force', keys, { route = not is_forecast and keys.case_route or nil })
  argument.case_route = nil
  return argument
end

--- Brings the names in the scenario up to date with one rename.
local function follow_rename(rename)
  local function agent(name)
    return rename.kind == 'agent' and name == rename.old and rename.new or name
  end
  local function target(spelling)
    local kind, name, rest = spelling:match('^(%w+):([^=,]*)(.*)')
    local is_meant = kind == rename.kind or rename.kind == 'agent' and (kind == 'output' or kind == 'compaction')
    return is_meant and name == rename.old and ('%s:%s%s'):format(kind, rename.new, rest) or spelling
  end
  if scenario[rename.kind] == rename.old then
    scenario[rename.kind] = rename.new
  end
  scenario.faults = scenario.faults
    and vim.tbl_map(function(fault)
      return type(fault) == 'string' and target(fault) or vim.tbl_extend('force', fault, { on = target(fault.on) })
    end, scenario.faults)
  scenario.degraded = scenario.degraded and vim.tbl_map(agent, scenario.degraded)
  for _, key in ipairs({ 'route', 'case_route' }) do
    local route = vim.empty_dict()
    for router, delegate in pairs(scenario[key] or {}) do
      route[agent(router)] = agent(delegate)
    end
    scenario[key] = scenario[key] and route
  end
end

local function show(change)
  view = vim.tbl_extend('force', view, change)
  if window.is_open() then
    window.show(report.lines(scenario, view))
  end
end

local function simulate(cases, outline)
  local wanted = vim.tbl_extend('keep', replay or {}, argument_of(scenario), { faults = {} })
  if replay then
    wanted.expect = nil
  end
  cancel = server.ask(buffer, 'simulate', wanted, function(result, problem)
    -- Names that have gone are kept in mind, since their new ones may be half typed.
    names = outline and (result or not names) and outline.names or names
    view = { cases = cases, problem = problem, is_replay = replay ~= nil, search = {} }
    show({ parts = result and result.parts, applied = applied and applied.summary })
  end)
end

function M.rerun()
  cancel()
  if not window.is_open() then
    return
  end
  -- The candidates on show fit only the text that they were found for.
  if view and view.search.report then
    show({ search = {} })
  end
  local subject = { uri = scenario.uri, agent = scenario.agent, pipeline = scenario.pipeline, before = names }
  cancel = server.ask(buffer, 'outline', subject, function(outline)
    for _, rename in ipairs(outline and outline.renames or {}) do
      follow_rename(rename)
      names[rename.kind] = outline.names[rename.kind]
    end
    cancel = ask_for_cases(buffer, scenario, function(cases)
      -- A forecast is of the conditions that were given, so no case lends it a fault.
      if cases and not (scenario.faults or scenario.profile or scenario.traffic) then
        adopt(scenario, cases.cases[cases.opening_case + 1])
      end
      simulate(cases, outline)
    end)
  end)
end

-- By the type of an action, what <Enter> does: first the server's, and then the window's own.
local actions = {}

function actions.case(case)
  -- What a stored scenario expects of one run is not expected of another case.
  replay, scenario.expect = nil, (scenario.runs or scenario.traffic) and scenario.expect or nil
  adopt(scenario, case)
  M.rerun()
end

function actions.replay(action)
  replay = action.keys
  M.rerun()
end

function actions.apply(action)
  local candidate = view.search.report.candidates[action.candidate + 1]
  applied = { summary = candidate.summary, undo = strategies.apply(buffer, candidate.edit) }
  M.rerun()
end

function actions.back()
  replay = nil
  M.rerun()
end

function actions.compare()
  scenario.compare = true
  M.rerun()
end

function actions.find()
  cancel()
  show({ search = { is_running = true } })
  cancel = strategies.find(buffer, argument_of(scenario), function(search)
    show({ search = search })
  end)
end

function actions.undo()
  if applied and not applied.undo() then
    complain('the program has changed since, so use `u` in it')
  end
  applied = nil
  M.rerun()
end

local function follow(line, byte)
  local action = parts.action_at(line, byte)
  if action then
    actions[action.type](action)
  elseif line.source then
    local path, target = line.source.path, buffer
    if path and path ~= vim.NIL then
      local folder = vim.fs.dirname(vim.uri_to_fname(scenario.uri))
      target = vim.fn.bufadd(vim.fs.normalize(vim.fs.joinpath(folder, path), { expand_env = false }))
    end
    window.jump(target, line.source.line, line.source.column)
  end
end

local function open(source, wanted)
  buffer, scenario, replay, names, view, applied = source, wanted, nil, nil, nil, nil
  window.open(follow)
  -- The server reads a profile from the disk, and a profile can have any name.
  local group = vim.api.nvim_create_augroup('intentlang.profile', { clear = true })
  if wanted.profile then
    vim.api.nvim_create_autocmd('BufWritePost', { group = group, pattern = '*.toml', callback = M.rerun })
  end
  window.show({ { text = 'Running…', highlight = 'Comment' } })
  M.rerun()
end

function M.at_cursor(words)
  local source, faults, keys = vim.api.nvim_get_current_buf(), arguments.parse(words)
  server.ask(source, 'subjectAt', server.cursor(), function(subject, problem)
    if not subject then
      return complain(problem or 'put the cursor in an agent or a pipeline to dry-run it')
    end
    open(source, vim.tbl_extend('keep', subject, keys, { faults = faults[1] and faults }))
  end)
end

function M.from_lens(argument, source)
  local subject = { uri = argument.uri, agent = argument.agent, pipeline = argument.pipeline }
  source = source and source ~= 0 and source or vim.api.nvim_get_current_buf()
  if not argument.choose then
    return open(source, subject)
  end
  ask_for_cases(source, subject, function(cases, problem)
    if not cases then
      return complain(problem)
    end
    local function title(case)
      return case.case
    end
    vim.ui.select(cases.cases, { prompt = 'Dry run with:', format_item = title }, function(case)
      if case then
        open(source, adopt(subject, case))
      end
    end)
  end)
end

--- Opens a scenario of the scenario file in the buffer `source`, which may be unsaved.
function M.from_scenario(argument, source)
  source = source and source ~= 0 and source or vim.api.nvim_get_current_buf()
  local lines = vim.api.nvim_buf_get_lines(vim.uri_to_bufnr(argument.uri), 0, -1, true)
  local wanted = { uri = argument.uri, name = argument.name, text = table.concat(lines, '\n') }
  server.ask(source, 'readScenario', wanted, function(stored, problem)
    if not stored then
      return complain(problem)
    end
    open(source, stored)
  end)
end

return M
