"""`python -m workflowsedu` is the `workflowsedu` command."""

from workflowsedu.cli import main

main(prog_name="workflowsedu")
