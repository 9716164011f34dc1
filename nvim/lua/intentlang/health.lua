local M = {}

local INSTALL = 'Run `pipx install .` in the checkout, or set `cmd`: see :help intentlang-setup'

local function check_server(command)
  if type(command) ~= 'table' then
    return vim.health.info('The server is started by a function of yours')
  end
  if vim.fn.executable(command[1]) == 0 then
    return vim.health.error(('`%s` is not found'):format(command[1]), INSTALL)
  end
  local asked = vim.tbl_map(function(word)
    return word == 'serve' and '--version' or word
  end, command)
  local result = vim.system(asked, { text = true }):wait(20000)
  if result.code == 0 then
    vim.health.ok(('%s (%s)'):format(vim.trim(result.stdout), vim.fn.exepath(command[1])))
  else
    vim.health.error(('`%s` does not run: %s'):format(command[1], vim.trim(result.stderr)), INSTALL)
  end
end

function M.check()
  vim.health.start('IntentLang')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or newer is needed')
  end
  check_server(vim.lsp.config.intentlang.cmd)
  if vim.filetype.match({ filename = 'x.ias' }) == 'intentlang' then
    vim.health.ok('.ias files have the file type `intentlang`')
  else
    vim.health.error('.ias files are not recognised', "Extend 'runtimepath' in init.lua")
  end
  local running = #vim.lsp.get_clients({ name = 'intentlang' })
  if running > 0 then
    vim.health.ok(('Servers running: %d'):format(running))
  elseif vim.lsp.is_enabled and not vim.lsp.is_enabled('intentlang') then
    vim.health.warn('The server is not enabled', "Add vim.lsp.enable('intentlang') to init.lua")
  else
    vim.health.info('The server starts when an .ias file is opened')
  end
end

return M
