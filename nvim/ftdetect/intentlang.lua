vim.filetype.add({ extension = { ias = 'intentlang' } })
