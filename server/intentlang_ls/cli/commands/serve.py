from argparse import Namespace

from intentlang_ls.cli.console import Status
from intentlang_ls.common.bulk import bulk_allocation


def run(arguments: Namespace) -> Status:
    with bulk_allocation():
        from intentlang_ls.lsp.server import serve

    serve(arguments.clientProcessId)
    return Status.FINE
