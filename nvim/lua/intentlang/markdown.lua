-- Keeps the server away from Markdown that has no `ias` block.
local M = {}

local OPENING_FENCE = [[\c\(```\|\~\~\~\)\s*\(ias\|intentlang\)\>]]

--- The server decides what is a block. This only tells whether it is worth starting.
local function may_have_blocks(buffer)
  return vim.api.nvim_buf_call(buffer, function()
    return vim.fn.search(OPENING_FENCE, 'cnw') > 0
  end)
end

--- Calls `attach` now, or when the buffer gets its first block.
function M.on_first_block(buffer, attach)
  -- The server knows Markdown by these suffixes, and would take another file for a program.
  local suffix = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buffer), ':e'):lower()
  if suffix ~= 'md' and suffix ~= 'markdown' then
    return
  elseif may_have_blocks(buffer) then
    return attach()
  end
  local group = vim.api.nvim_create_augroup('intentlang.markdown', { clear = false })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  vim.api.nvim_create_autocmd({ 'TextChanged', 'InsertLeave' }, {
    group = group,
    buffer = buffer,
    callback = function()
      if may_have_blocks(buffer) then
        vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
        attach()
      end
    end,
  })
end

return M
