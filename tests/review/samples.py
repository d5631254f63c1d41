"""The files in data/samples/. To write them again, run `python -m tests.review.samples`."""

import json

from tests.review import designer as d
from workflowsedu.files import DATA

FOLDER = DATA / "samples"
PRIVATE = ("pat@example.com", "https://hr.example.com/notify", "not-a-real-token", "#it-private")


def _slack(title):
    return d.card("@slack:sendMessageToChannel2", title, [d.field("Channel", PRIVATE[3])])


def _offboarding():
    tell = [d.field("URL", PRIVATE[1]), d.field("Headers", {"token": PRIVATE[2]}, type="object")]
    flow = d.each_record(
        d.card("@okta:readUser", "Read User"),
        d.card("@slack:deactivateUser", "Suspend in Slack"),
        d.wait(5),
        d.card("@httpfunctions:post", "Tell HR", tell),
    )
    return d.document({"f1": flow}, {"f1": "Offboard a leaver"})


def _alert():
    return d.card("@okta:clearUserSessions", "Clear User Sessions"), _slack("Alert security")


def _alerts():
    trigger, events, first = d.endpoint(), d.get("data.events"), d.first_item()
    wires = [(trigger, "body", events, "object"), (events, "output", first, "list")]
    flow = d.body(trigger, events, first, *_alert(), wires=wires)
    return d.document({"f1": flow}, {"f1": "Alert on a risky sign-in"})


def _alerts_fixed():
    trigger, events = d.endpoint(), d.get("data.events")
    loop = d.loop("f2", "list:asyncEach", "For Each - Ignore Errors", concurrency=10)
    wires = [(trigger, "body", events, "object"), (events, "output", loop, "list")]
    flows = {"f1": d.body(trigger, events, loop, wires=wires), "f2": d.body(d.start(), *_alert())}
    return d.document(flows, {"f1": "Alert on risky sign-ins", "f2": "One sign-in"})


def _audit():
    groups, loop = (
        d.search("@okta:getUsersGroups", "Get Users Groups"),
        d.loop("f3", concurrency=50),
    )
    inputs = d.start(d.field("Record", type="object"), "State")
    retry = {"type": "finish", "retry": 3, "delay": 60_000}
    flows = {
        "f1": d.schedule(d.stream("f2", 10_000_000)),
        "f2": d.body(inputs, groups, loop, wires=[(groups, "Records", loop, "list")]),
        "f3": d.body(d.start(), d.card("@okta:removeUserFromGroup", "Remove User", policy=retry)),
    }
    names = {"f1": "Nightly contractor audit", "f2": "One contractor", "f3": "One group"}
    return d.document(flows, names)


def contents():
    documents = {
        "offboarding.flow": _offboarding(),
        "risky-sign-ins.flow": _alerts(),
        "risky-sign-ins-fixed.folder": _alerts_fixed(),
        "contractor-audit.folder": _audit(),
    }
    return {name: json.dumps(each) + "\n" for name, each in documents.items()}


if __name__ == "__main__":
    for name, content in contents().items():
        (FOLDER / name).write_text(content, encoding="utf-8")
