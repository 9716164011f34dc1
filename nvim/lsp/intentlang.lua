local OPEN_DRY_RUN = 'intentlang.openDryRun'

---@type vim.lsp.Config
return {
  cmd = { require('intentlang.server').executable(), 'serve' },
  -- On Windows, the launcher's working folder could be neither moved nor deleted while it runs.
  cmd_cwd = vim.fn.has('win32') == 1 and vim.uv.os_homedir() or nil,
  filetypes = { 'intentlang', 'toml', 'markdown' },
  root_dir = function(buffer, on_dir)
    -- The server is attached only where `on_dir` is called, so other TOML is left alone.
    if vim.bo[buffer].filetype == 'toml' and not require('intentlang.scenario_files').matches(buffer) then
      return
    end
    local name = vim.api.nvim_buf_get_name(buffer)
    local function attach()
      on_dir(require('intentlang.project').root(name))
    end
    if vim.bo[buffer].filetype == 'markdown' then
      require('intentlang.markdown').on_first_block(buffer, attach)
    elseif name == '' then
      require('intentlang.unnamed').attach(buffer)
    else
      attach()
    end
  end,
  handlers = { ['textDocument/publishDiagnostics'] = require('intentlang.unnamed').on_diagnostics },
  init_options = { dryRunCommand = OPEN_DRY_RUN },
  commands = {
    [OPEN_DRY_RUN] = function(command, context)
      require('intentlang.dry_run').from_lens(command.arguments[1], context.bufnr)
    end,
    ['intentlang.openScenario'] = function(command, context)
      require('intentlang.dry_run').from_scenario(command.arguments[1], context.bufnr)
    end,
  },
}
