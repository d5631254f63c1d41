"""Short ways to write the scenarios that many tests share. All are on the ideal platform."""

import workflowsedu as wf


def scenario(*parts, until=None, **limits):
    """A scenario from flows, services and traffic in any order."""
    flows = [part for part in parts if isinstance(part, wf.Flow)]
    services = [part for part in parts if isinstance(part, wf.Service)]
    traffic = [part for part in parts if not isinstance(part, wf.Flow | wf.Service)]
    return wf.Scenario(flows, services, traffic, wf.Platform.ideal(**limits), until)


def simulate(*parts, seed=0, **settings):
    return wf.simulate(scenario(*parts, **settings), seed)


def endpoint(*cards, name="Main"):
    return wf.Flow(name, wf.ApiEndpoint(), cards)


def each_event(*cards, name="Main"):
    return wf.Flow(name, wf.OktaEvent(), cards)


def helper(*cards, name="Helper"):
    return wf.Flow(name, wf.Helper(), cards)


def job(*cards, name="Main", at=0):
    """A scheduled flow, and the traffic that starts it once."""
    return wf.Flow(name, wf.Scheduled(), cards), calls(flow=name, at=at)


def events(n=1, flow="Main", at=0):
    return wf.EventHook(flow, wf.Burst(n, at))


def calls(n=1, flow="Main", at=0):
    return wf.Calls(flow, wf.Burst(n, at))


def loop(n, *cards, **options):
    """A job that finds `n` records and runs these cards for each."""
    return *job(wf.Search(records=n), wf.ForEach("Helper", **options)), helper(*cards)


def at_once(n, *cards):
    return loop(n, *cards, concurrency=n, ignore_errors=True)


def paging_by_recursion(rows, page_size):
    full_page = wf.Compare("rows", "==", page_size)
    read = wf.ReadPage("Table", records=rows, page_size=page_size)
    pager = helper(read, wf.ContinueIf(full_page), wf.CallFlow("Helper"))
    return *job(wf.CallFlow("Helper")), pager, wf.Service("Table")


def of(run, flow):
    """The executions of one flow."""
    return run.executions[run.executions.flow == flow]


def rows(table, *columns):
    return list(table[list(columns)].itertuples(index=False, name=None))


def counts(column):
    return column.value_counts().to_dict()
