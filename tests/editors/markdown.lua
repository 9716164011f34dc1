-- Markdown in real Neovim, before and after it gets a block. The argument is the runtime folder.
vim.opt.runtimepath:append(arg[1])
vim.cmd('filetype plugin on')
vim.lsp.enable('intentlang')

local function await(holds)
  assert(vim.wait(90000, holds, 10), vim.inspect(vim.diagnostic.get()))
end

local function has_token(line, column, kind)
  local token = (vim.lsp.semantic_tokens.get_at_pos(0, line, column) or {})[1]
  return token ~= nil and token.type == kind
end

vim.cmd.edit('README.md')
vim.fn.setline(1, '# Guide')
vim.cmd.doautocmd('TextChanged')
vim.wait(200)
assert(#vim.lsp.get_clients({ _uninitialized = true }) == 0, 'plain Markdown started the server')

vim.fn.append(1, { '> ~~~ias', '> prompt "é" { content = "Hi." }', '> ~~~' })
vim.cmd.doautocmd('TextChanged')
await(function()
  local found = vim.diagnostic.get(0, { lnum = 2 })
  return #found == 1 and found[1].code == 'syntax-error' and found[1].col == 24
end)

vim.fn.cursor(3, 3)
vim.lsp.buf.code_action({ apply = true })
await(function()
  return vim.fn.getline(3) == '> prompt "é" { content "Hi." }'
end)
await(function()
  return has_token(2, 2, 'keyword') and has_token(2, 25, 'string')
end)

vim.cmd.edit('guide.md')
await(function()
  return #vim.diagnostic.get(0) == 1
end)
io.stdout:write('shown')
