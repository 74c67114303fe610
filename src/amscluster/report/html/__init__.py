"""The offline HTML pages: a run's report, with the workflow's study if there is one."""
