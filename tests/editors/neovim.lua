-- Tours of the plugin in real Neovim. The arguments are the runtime folder and a tour's name.
vim.opt.runtimepath:append(arg[1])
vim.cmd('filetype plugin on | syntax on')
vim.lsp.enable('intentlang')

local function same(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect({ actual = actual, expected = expected }))
end

local function text(name)
  return table.concat(vim.fn.getbufline(name, 1, '$'), '\n')
end

local function await(holds, describe)
  assert(vim.wait(30000, holds, 10), describe and describe())
end

local function await_text(name, wanted)
  await(function()
    return text(name):find(wanted, 1, true) ~= nil
  end, function()
    return wanted .. ' is not in\n' .. text(name)
  end)
end

local function await_errors(name, expected)
  local codes
  await(function()
    local found = vim.diagnostic.get(vim.fn.bufnr(name), { severity = { min = 'WARN' } })
    codes = vim.fn.uniq(vim.fn.sort(vim.tbl_map(function(each)
      return each.code
    end, found)))
    return vim.deep_equal(codes, expected)
  end, function()
    return vim.inspect(codes)
  end)
end

local function go_to(words)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search('\\V' .. words, 'c') > 0, words)
end

local function edit(name, words)
  vim.cmd.edit(name)
  await(function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == 1
  end)
  go_to(words)
end

local function choose(title)
  vim.ui.select = function(items, options, done)
    done(assert(vim.iter(items):find(function(item)
      return vim.startswith(options.format_item(item), title)
    end)))
  end
end

local function enter(words)
  go_to(words)
  vim.cmd.normal('\r')
end

local tours, REPORT = {}, 'intentlang://dry-run'

function tours.editing()
  edit('mistakes.ias', 'no-bakcup')
  local others = { 'fallback-cycle', 'missing-fallback', 'retry-without-max-retries' }
  await_errors('mistakes.ias', vim.list_extend(vim.deepcopy(others), { 'unknown-fallback' }))
  choose('Replace with "no-backup"')
  vim.lsp.buf.code_action()
  await_errors('mistakes.ias', others)

  edit('main.ias', 'package')
  edit('teams.ias', 'billing')
  vim.lsp.buf.rename('naïve 🙂')
  await_text('main.ias', 'delegate to agent "naïve 🙂"')
  await_text('main.sim.toml', 'triage = "naïve 🙂"')
  vim.cmd([[%s/🙂"/🙂!"/]])
  await_errors('main.ias', { 'unknown-reference' })
end

function tours.dry_run()
  edit('main.ias', 'agent "frontdesk"')
  same(vim.fn.getcompletion('IntentLangDryRun agent:triage=ra', 'cmdline'), { 'agent:triage=rate_limit' })
  vim.cmd([[%s/max_retries 2/max_retries 4/]])
  go_to('fallback "standby"')
  vim.cmd('IntentLangDryRun provider:anthropic=unavailable')
  await_text(REPORT, '"standby" answers after 21s and 7 attempts.')
  enter('Gives up')
  same({ vim.fn.bufname(), vim.fn.getline('.'), vim.fn.col('.') }, { 'main.ias', '  max_retries 4', 3 })

  vim.api.nvim_set_current_line('  max_retries 1')
  vim.cmd('doautocmd TextChanged') -- which a script does not fire
  await_text(REPORT, '"standby" answers after 4s and 4 attempts.')
  vim.cmd('wincmd j')
  enter('skill find-invoice down')
  await_text(REPORT, 'The skill "find-invoice" fails')
  enter('healthy')
  await_text(REPORT, '✓ "technical" answers')
  enter('skill search-docs down')
  await_text(REPORT, 'The skill "search-docs" fails')
  enter('Gives up: it has no')
  same({ vim.fn.expand('%:t'), vim.fn.line('.') }, { 'teams.ias', 3 })

  edit('main.ias', 'pipeline')
  vim.cmd('IntentLangDryRun provider:anthropic=network,rate=0.3 runs=200 environment=prod')
  await_text(REPORT, 'of 200 runs get a full answer')
  vim.cmd.normal('q')
  vim.cmd('IntentLangDryRun agent:writter=network')
  await_text(REPORT, 'Did you mean "writer"?')
  vim.cmd.normal('q')

  go_to('agent "standby"')
  local function lenses()
    return vim.lsp.codelens.enable and vim.lsp.codelens.is_enabled({ bufnr = 0 }) or #vim.lsp.codelens.get(0) > 0
  end
  await(lenses)
  choose('Dry run')
  vim.lsp.codelens.run()
  await_text(REPORT, '"autoreply" answers')
  vim.cmd.normal('q')
  vim.ui.select = function(items, _, done)
    done(items[2])
  end
  vim.lsp.codelens.run()
  await_text(REPORT, 'fails with rate_limit')
end

function tours.forecast()
  edit('main.ias', 'agent "frontdesk"')
  same(vim.fn.getcompletion('IntentLangDryRun profile=', 'cmdline'), { 'profile=prod.profile.toml' })
  vim.cmd('IntentLangDryRun degraded=standby,autoreply')
  await_text(REPORT, '◐ "standby" answers')
  await_text(REPORT, '◐ degraded')
  vim.cmd.normal('q')

  vim.fn.writefile({ 'version = 1', '[provider.anthropic]', 'down = 0.5' }, 'shaky.toml')
  go_to('agent "triage"')
  vim.cmd('IntentLangDryRun profile=shaky.toml traffic=5/s,1m')
  await_text(REPORT, 'No full answer, first because of')
  await_text(REPORT, 'provider anthropic down')
  assert(not text(REPORT):find('✓ full +0 '), text(REPORT))
  enter('Show a failing run')
  await_text(REPORT, 'The request fails with unavailable')
  enter('Back to the forecast')
  await_text(REPORT, '█ admitted')
  enter('Show a failing run')
  await_text(REPORT, 'The request fails with unavailable')
  enter('shaky.toml:')
  same({ vim.fn.expand('%:t'), vim.fn.getline('.') }, { 'shaky.toml', 'down = 0.5' })
  vim.api.nvim_set_current_line('down = 0')
  vim.cmd.write()
  await_text(REPORT, '✓ "billing" answers')

  edit('main.ias', 'agent "frontdesk"')
  vim.cmd('IntentLangDryRun profile=prod.profile.toml runs=200')
  await_text(REPORT, 'mean $0.0')
  vim.cmd.normal('q')

  -- One row of the chart counts both kinds, and the cursor chooses between them.
  go_to('agent "frontdesk"')
  local outage = 'provider:anthropic=auth,from=2s,until=8s provider:openai=no_progress,rate=93'
  vim.cmd('IntentLangDryRun traffic=9/s,10s runs=3 degraded=standby ' .. outage)
  await_text(REPORT, 'provider:anthropic=auth begins')
  for title, verdict in pairs({ Degraded = 'The answer is degraded', Failed = 'task incomplete' }) do
    go_to('Degraded  Failed  Calls')
    vim.fn.search(title, 'c')
    local column = vim.fn.col('.')
    vim.fn.search('^  2s ')
    vim.fn.cursor(0, column)
    vim.cmd.normal('\r')
    await_text(REPORT, verdict)
    assert(text(REPORT):find('\n  2[%d.]*s .*arrives'), text(REPORT))
    enter('Back to the forecast')
    await_text(REPORT, '█ admitted')
  end
end

function tours.undecided()
  edit('main.ias', 'agent "triage"')
  vim.cmd('IntentLangDryRun agent:triage=network,times=1 runs=20 max_p95=20s')
  await_text(REPORT, 'The objective is undecided: p95.')
  await_text(REPORT, 'or `model_latency` in the scenario')
end

function tours.strategy()
  local read = vim.tbl_map(require('intentlang.numbers').parse, { '99.9%', '2,000', '$0.05', '0,3', '1,0000' })
  same(read, { 0.999, 2000, 0.05, '0,3', '1,0000' })

  -- The example's own scenarios leave no time for the further retries that this outage needs.
  vim.fn.delete('main.sim.toml')
  vim.fn.delete('forecast.sim.toml')
  edit('main.ias', 'agent "triage"')
  local before = text('main.ias')
  local words = { 'agent:triage=network,rate=40%', 'runs=1,000', 'min_full_rate=97' }
  vim.api.nvim_cmd({ cmd = 'IntentLangDryRun', args = words, magic = { file = false } }, {})
  await_text(REPORT, 'It misses the objective: Full answers.')
  enter('Find a strategy')
  await_text(REPORT, 'The best of')
  enter('Apply')
  await_text(REPORT, 'It meets the objective.')
  enter('Undo triage.')
  await_text(REPORT, 'It misses the objective')
  same(text('main.ias'), before)
  enter('Compare runtimes')
  await_text(REPORT, 'guarded: ')

  vim.cmd('wincmd k')
  vim.cmd([[%s/\v(agent "|to )@<=triage/sorter/ | doautocmd TextChanged]])
  await_text(REPORT, 'Dry run of agent "sorter"')
  await_text(REPORT, 'Full answers  at least 97%  ✗ 94.5%')
end

function tours.stored_scenario()
  edit('main.ias', 'package')
  vim.cmd.edit({ 'forecast.sim.toml', mods = { hide = true } })
  vim.cmd('%s/min_full_rate = 0.65/min_full_rate = 0.99/')
  local name = 'a retry storm at peak load leaves nobody without a reply'
  require('intentlang.dry_run').from_scenario({ uri = vim.uri_from_bufnr(0), name = name }, vim.fn.bufnr('main.ias'))
  await_text(REPORT, 'Dry run of agent "frontdesk"')
  await_text(REPORT, 'Full answers  at least 99%')
end

function tours.set_up()
  edit('prompts.ias', '{{')
  same({ vim.bo.filetype, vim.bo.commentstring }, { 'intentlang', '# %s' })
  local function group()
    return vim.fn.synIDattr(vim.fn.synID(vim.fn.line('.'), vim.fn.col('.'), 1), 'name')
  end
  same(group(), 'intentlangSpecial')
  go_to('content')
  same(group(), 'intentlangIdentifier')
  vim.cmd('setfiletype intentlang | set filetype=text')
  same(vim.fn.exists(':IntentLangDryRun'), 0)

  edit('main.ias', 'package')
  vim.cmd('checkhealth intentlang')
  await_text('%', 'Servers running: 1')
  assert(not text('%'):find('ERROR'), text('%'))
  vim.lsp.config('intentlang', { cmd = { 'no-such-intentlang' } })
  vim.cmd('checkhealth intentlang')
  await_text('%', '`no-such-intentlang` is not found')
  vim.cmd('help :IntentLangDryRun')
  same(vim.fn.expand('%:t'), 'intentlang.txt')
end

tours[arg[2]]()
io.stdout:write('toured')
