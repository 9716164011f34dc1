-- Edits a scenario file in real Neovim. The argument is the plugin's runtime folder.
vim.opt.runtimepath:append(arg[1])
vim.cmd('filetype plugin on | syntax on')
vim.lsp.enable('intentlang')

local function await(what, holds)
  assert(vim.wait(30000, holds, 10), what)
end

vim.fn.writefile({ 'name = "other"' }, 'other.toml')
vim.cmd.edit('other.toml')
local other = vim.api.nvim_get_current_buf()

vim.cmd.edit('main.sim.toml')
await('no server', function()
  return #vim.lsp.get_clients({ bufnr = 0 }) == 1
end)
assert(vim.bo.filetype == 'toml' and vim.bo.syntax == 'toml')
assert(#vim.lsp.get_clients({ bufnr = other }) == 0)

await('no lens', function()
  return #vim.lsp.codelens.get(vim.lsp.codelens.enable and { bufnr = 0 } or 0) > 0
end)

vim.fn.setline(3, 'agent = "frontdesc"')
await('no finding', function()
  local found = vim.diagnostic.get(0)
  return #found == 1 and found[1].lnum == 2 and found[1].message:find('"frontdesk"?', 1, true) ~= nil
end)

vim.fn.setline(3, 'agent = "frontdesk"')
vim.fn.setline(4, 'degraded = standby, writer')
vim.fn.cursor(4, 1)
vim.lsp.buf.code_action({ apply = true })
await('no fix', function()
  return vim.fn.getline(4) == 'degraded = ["standby", "writer"]'
end)

vim.fn.cursor(6, 15)
vim.lsp.buf.definition()
await('no definition', function()
  return vim.fn.getline('.') == 'agent "triage" {'
end)
io.write('toured')
