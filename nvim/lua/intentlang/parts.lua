-- Draws the parts of any report as lines: `{ text, highlight, action, source, fold, spots }`.
-- The `spots` of a table's row are its cells that act: `{ from, to, action }`, in bytes.
local MARKS = require('intentlang.keys').marks

local M = {}

local HIGHLIGHTS = {
  good = 'DiagnosticOk',
  bad = 'DiagnosticError',
  turn = 'DiagnosticWarn',
  degraded = 'DiagnosticWarn',
  undecided = 'DiagnosticInfo',
}

--- A name may hold a line break, which no line of a buffer can.
function M.line(text, highlight, action)
  return { text = vim.fn.strtrans(text), highlight = highlight, action = action }
end

--- Returns a line with the texts of a row, and the tone, action and link of any of its cells.
local function row_line(cells)
  local line = { texts = {}, cells = cells }
  for number, cell in ipairs(cells) do
    line.texts[number] = vim.fn.strtrans(cell.mark and cell.mark .. ' ' .. cell.text or cell.text)
    line.highlight = line.highlight or HIGHLIGHTS[cell.tone]
    line.action = line.action or cell.action
    line.source = line.source or cell.link
  end
  return line
end

--- <Enter> does what the flags of a row would, so their column is left out.
local function without_flags(items, columns)
  local kept = {}
  for number, item in ipairs(items) do
    if columns[number].kind ~= 'flags' then
      table.insert(kept, item)
    end
  end
  return kept
end

local function table_lines(part, is_current)
  local titles = vim.tbl_map(function(column)
    return column.title
  end, without_flags(part.columns, part.columns))
  local lines, widths = { { texts = titles, cells = {}, highlight = 'Comment' } }, {}
  for _, row in ipairs(part.rows) do
    table.insert(lines, row_line(without_flags(row.cells, part.columns)))
  end
  for _, line in ipairs(lines) do
    for column, text in ipairs(line.texts) do
      widths[column] = math.max(widths[column] or 0, vim.api.nvim_strwidth(text))
    end
  end
  for _, line in ipairs(lines) do
    local padded = line.action and is_current(line.action) and '> ' or '  '
    line.spots = {}
    for column, text in ipairs(line.texts) do
      local action = line.cells[column] and line.cells[column].action
      if action then
        table.insert(line.spots, { from = #padded, to = #padded + #text, action = action })
      end
      padded = padded .. text .. (' '):rep(widths[column] - vim.api.nvim_strwidth(text) + 2)
    end
    line.text = padded:gsub(' +$', '')
  end
  return lines
end

-- By the type of a part, what returns its lines. The pictures have none.
local drawers = { table = table_lines }

function drawers.verdict(part)
  return { M.line(MARKS[part.tone] .. ' ' .. part.text, HIGHLIGHTS[part.tone]) }
end

function drawers.sentence(part)
  return { M.line(part.text, 'Comment') }
end

drawers.footnote = drawers.sentence

function drawers.button(part)
  return { M.line(('%s (%s)'):format(part.text, part.flags), 'Underlined', part.action) }
end

function drawers.figures(part)
  local figures = vim.tbl_map(function(figure)
    return figure.name .. ' ' .. figure.value
  end, part.figures)
  return { M.line(('  %s: %s'):format(part.title, table.concat(figures, ', '))) }
end

function drawers.chart(part, is_current)
  return table_lines(part.table, is_current)
end

function drawers.section(part, is_current)
  return vim.list_extend({ M.line(part.title, 'Title') }, M.lines(part.parts, is_current))
end

--- The heading's `fold` counts the lines after it that the window folds away.
function drawers.folded(part, is_current)
  local lines = drawers.section(part, is_current)
  lines[1].fold = #lines - 1
  return lines
end

local function add_items(lines, items, indent)
  for _, item in ipairs(items) do
    local mark = item.tone and MARKS[item.tone] .. ' ' or ''
    local line = M.line(indent .. mark .. item.text, HIGHLIGHTS[item.tone])
    line.source = item.link
    table.insert(lines, line)
    add_items(lines, item.details or {}, indent .. '    ')
  end
  return lines
end

function drawers.list(part)
  return add_items({}, part.items, '')
end

--- Returns the action of the cell that is nearest to a byte of the line, or else the line's own.
function M.action_at(line, byte)
  local nearest, least = line.action, math.huge
  for _, spot in ipairs(line.spots or {}) do
    local distance = math.max(spot.from - byte, byte - spot.to + 1, 0)
    if distance < least then
      nearest, least = spot.action, distance
    end
  end
  return nearest
end

--- `is_current(action)` says whether the window already shows what the action would.
function M.lines(parts, is_current)
  local lines, was_text = {}, false
  for _, part in ipairs(parts) do
    if drawers[part.type] then
      local is_text = part.type == 'verdict' or part.type == 'sentence'
      if #lines > 0 and not (is_text and was_text) then
        table.insert(lines, M.line(''))
      end
      vim.list_extend(lines, drawers[part.type](part, is_current))
      was_text = is_text
    end
  end
  return lines
end

return M
