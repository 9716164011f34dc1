-- Finds and asks the language server.
local M = {}

local PATIENCE_MS = 10000

--- `intentlang` on PATH, or else the one that `make demo` installs in this checkout.
function M.executable()
  local checkout = vim.fn.fnamemodify(debug.getinfo(1, 'S').source:sub(2), ':p:h:h:h:h')
  local own = vim.fs.joinpath(checkout, '.venv', 'bin', 'intentlang')
  local is_needed = vim.fn.executable('intentlang') == 0 and vim.fn.executable(own) == 1
  return is_needed and own or 'intentlang'
end

---@return vim.lsp.Client?
function M.client(buffer)
  return vim.lsp.get_clients({ name = 'intentlang', bufnr = buffer })[1]
end

local function params(name, argument)
  return { command = 'intentlang.' .. name, arguments = { argument } }
end

--- Calls `done(result, problem)`, and returns a function that cancels the request.
function M.ask(buffer, name, argument, done)
  local client = M.client(buffer)
  if not client then
    done(nil, 'the server is not running. See :checkhealth intentlang')
    return function() end
  end
  local is_over = false
  local _, id = client:request('workspace/executeCommand', params(name, argument), function(err, result)
    if not is_over then
      is_over = true
      done(result ~= vim.NIL and result or nil, err and err.message)
    end
  end, buffer)
  return function()
    if id and not is_over then
      is_over = true
      client:cancel_request(id)
    end
  end
end

--- For command-line completion, which cannot wait for a callback. A first dry run loads the
--- simulator, which can take longer than Neovim waits by default.
function M.ask_now(name, argument)
  local client = M.client(0)
  local response = client and client:request_sync('workspace/executeCommand', params(name, argument), PATIENCE_MS)
  return response and response.result ~= vim.NIL and response.result or nil
end

function M.cursor()
  local client = M.client(0)
  local place = vim.lsp.util.make_position_params(0, client and client.offset_encoding or 'utf-8')
  return vim.tbl_extend('error', { uri = place.textDocument.uri }, place.position)
end

return M
