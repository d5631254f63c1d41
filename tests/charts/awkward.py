"""A run whose names would be markup, if anything let them."""

import workflowsedu as wf

FLOW = '</script><b>Zoë\'s "A|B"'
CARD = "退職 *x* [a](b) ${t} <!--"


def awkward_run():
    flow = wf.Flow(FLOW, wf.OktaEvent(), [wf.Action(CARD, seconds=1, fails_on={2: 500})])
    traffic = [wf.EventHook(FLOW, wf.Burst(3))]
    return wf.simulate(wf.Scenario([flow], [], traffic, wf.Platform.ideal()))
