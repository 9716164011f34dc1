local OPEN_DRY_RUN = 'intentlang.openDryRun'

---@type vim.lsp.Config
return {
  cmd = { require('intentlang.server').executable(), 'serve' },
  filetypes = { 'intentlang' },
  root_markers = { 'intentlang.toml', '.git' },
  init_options = { dryRunCommand = OPEN_DRY_RUN },
  commands = {
    [OPEN_DRY_RUN] = function(command, context)
      require('intentlang.dry_run').from_lens(command.arguments[1], context.bufnr)
    end,
  },
}
