"""The floor for a program on these libraries: import them, and print one table."""

import numpy  # noqa: F401
import typer  # noqa: F401
import yaml  # noqa: F401
from rich.console import Console
from rich.table import Table

table = Table("hypothesis", "posterior")
table.add_row("Bowl 1", "0.6")
table.add_row("Bowl 2", "0.4")
Console().print(table)
