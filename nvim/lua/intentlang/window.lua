-- The split that shows a dry run. There is only one.
local M = {}

local NAME = 'intentlang://dry-run'
local namespace = vim.api.nvim_create_namespace('intentlang.dry_run')
local buffer, shown

function M.is_open()
  return buffer ~= nil and vim.fn.bufwinid(buffer) ~= -1
end

--- `on_enter` gets the line under the cursor, and the cursor's byte in it, from 0.
function M.open(on_enter)
  if not (buffer and vim.api.nvim_buf_is_valid(buffer)) then
    buffer = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_name(buffer, NAME)
    vim.bo[buffer].bufhidden = 'wipe'
    vim.bo[buffer].modeline = false
    vim.keymap.set('n', 'q', '<Cmd>quit<CR>', { buffer = buffer, nowait = true })
    vim.keymap.set('n', '<CR>', function()
      on_enter(shown[vim.fn.line('.')], vim.fn.col('.') - 1)
    end, { buffer = buffer })
  end
  if M.is_open() then
    vim.api.nvim_set_current_win(vim.fn.bufwinid(buffer))
  else
    local window = vim.api.nvim_open_win(buffer, true, { split = 'below', win = -1 })
    vim.wo[window][0].wrap = false
    vim.wo[window][0].number = false
    vim.wo[window][0].cursorline = true
    vim.wo[window][0].foldmethod = 'manual'
    vim.wo[window][0].foldenable = true
  end
end

local function fold(lines)
  vim.cmd('normal! zE')
  for number, line in ipairs(lines) do
    if line.fold then
      vim.cmd(('%d,%dfold'):format(number, number + line.fold))
    end
  end
end

function M.show(lines)
  shown = lines
  local texts = vim.tbl_map(function(line)
    return line.text
  end, lines)
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, texts)
  vim.bo[buffer].modifiable = false
  for number, line in ipairs(lines) do
    if line.highlight then
      local mark = { end_col = #line.text, hl_group = line.highlight }
      vim.api.nvim_buf_set_extmark(buffer, namespace, number - 1, 0, mark)
    end
    for _, spot in ipairs(line.spots or {}) do
      if spot.action.type == 'replay' then
        local mark = { end_col = spot.to, hl_group = 'Underlined' }
        vim.api.nvim_buf_set_extmark(buffer, namespace, number - 1, spot.from, mark)
      end
    end
  end
  if M.is_open() then
    vim.api.nvim_win_call(vim.fn.bufwinid(buffer), function()
      fold(lines)
    end)
  end
end

--- Shows a place in another window than the dry run's. `column` counts characters from 1.
function M.jump(target, line, column)
  local window = vim.fn.bufwinid(target)
  if window == -1 then
    vim.cmd(vim.fn.winnr('$') == 1 and 'aboveleft split' or 'wincmd p')
  else
    vim.api.nvim_set_current_win(window)
  end
  vim.cmd("normal! m'")
  vim.bo[target].buflisted = true
  vim.cmd('hide buffer ' .. target)
  vim.fn.setcursorcharpos(line, column)
end

return M
