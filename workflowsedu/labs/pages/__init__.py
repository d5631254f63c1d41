"""Labs and whole lessons as web pages.

`grids` chooses the settings that a step keeps, and `lab_data` runs and marks each. `notebooks`
reads a lesson and `running` runs it, `prose` makes HTML of Markdown, and `writing` joins them.
"""
