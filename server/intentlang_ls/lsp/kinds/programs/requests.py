"""The table of the requests that programs answer."""

from intentlang_ls.lsp.handlers import HandlerTable

# The server announces these. Every other kind of document answers some of them.
PROGRAM_REQUESTS = HandlerTable()
serves = PROGRAM_REQUESTS.register
