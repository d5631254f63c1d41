"""What the addresses of Okta's cards mean."""

import re
from string import digits

from workflowsedu.model.cards.control import LoopVariant
from workflowsedu.model.facts import EVENT_TYPES

CALLS = {"control:spawn", "control:run"}
"""Call Flow, which waits despite its address, and Call Flow Async."""

LOOPS: dict[str, LoopVariant] = {
    "list:each": "For Each",
    "list:asyncEach": "For Each",
    "list:map": "Map",
    "list:filter": "Filter Custom",
    "list:find": "Find Custom",
    "list:sort": "Sort Custom",
    "list:unique": "Unique Custom",
    "list:reduce": "Reduce",
    "object:each": "Object For Each",
    "object:map": "Map",
    "control:times": "Repeat",
}

TAKE_ONE = {"list:at", "list:shift", "list:pop", "list:sample", "list:collapse"}
"""Cards that make one item of a list."""

CLOSE = {"http:close", "@httpfunctions:close"}

SEARCH_ROWS = {"@stash:searchRows", "@stash:searchRows2"}

_FUNCTION_MODULES = {
    *("boolean", "crypto", "date", "json", "jwt", "list", "math", "object", "string", "url"),
    *("xml", "@filefunctions"),
}
_FUNCTIONS = {"control:let", "control:assignIf", "control:lookup"}

_READS = re.compile(r"(read|get|search|list|find|check|build|export)(?![a-z])")
_RAW_CALLS = re.compile(r"httprequest|customapiaction", re.IGNORECASE)

# The start of a connector's name, and its service. Most are presets, with published limits.
_SERVICES = {
    "okta": "Okta",
    "slack": "Slack",
    "office365admin": "Microsoft Graph",
    "office365mail": "Outlook",
    "azuread": "Microsoft Graph",
    "googledirectory": "Google",
    "googlesheets": "Google Sheets",
    "salesforce": "Salesforce",
    "github": "GitHub",
    "jira": "Jira",
    "zendesk": "Zendesk",
    "http": "API Connector",
}

# A service and an operation, without its version, for which the preset has a limit of its own.
_KINDS_OF_CALL = {
    ("Okta", "readUser"): "read user",
    ("Slack", "sendMessageToChannel"): "post",
    ("Slack", "readUser"): "read user",
    **{("Slack", f"{verb}Channel"): "channels" for verb in ("create", "archive", "rename")},
    ("Slack", "listChannels"): "channels",
    ("GitHub", "searchUsers"): "search",
}

CAUSES = {
    "@okta:updateUser": "oktaUserProfileUpdated",
    "@okta:createUser": "userCreated",
    "@okta:activateUser": "userActivated",
    "@okta:deactivateUser": "userDeactivated",
    "@okta:suspendUser": "userSuspended",
    "@okta:addNewUserToGroup": "userAddedToGroupMembership",
    "@okta:removeUserFromGroup": "userRemovedFromGroupMembership",
}
"""The event card that each of Okta's action cards sets off."""

REPEATABLE = {"oktaUserProfileUpdated", "userCreated"}
"""The events that the same card can cause again. Suspending a suspended user causes none."""


def event_type(operation: str) -> str:
    """The System Log's type for one of Okta's event cards, or nothing if we do not know it."""
    name = re.sub("[^a-z0-9]", "", operation.lower())
    return EVENT_TYPES.get(name) or EVENT_TYPES.get(f"iga{name}", "")


def is_function(module: str, operation: str) -> bool:
    """Whether the card only computes a value."""
    return module in _FUNCTION_MODULES or f"{module}:{operation}" in _FUNCTIONS


def only_reads(operation: str) -> bool:
    """Whether a connector's operation, such as `readUser`, changes nothing, going by its name."""
    return bool(_READS.match(operation))


def is_raw_call(module: str, operation: str) -> bool:
    """Whether the author writes the request: a Custom API Action, or an API Connector card."""
    return service_of(module) == "API Connector" or bool(_RAW_CALLS.match(operation))


def service_of(module: str) -> str:
    """The service behind a connector, whose name may have a suffix, as in `salesforce2_29`."""
    name = module.removeprefix("@").partition("_")[0]
    known = (service for start, service in _SERVICES.items() if name.startswith(start))
    return next(known, name.rstrip(digits).capitalize() or "Connector")


def service_called(module: str, operation: str) -> str:
    """The service that a card calls. A reply to a slash command is no call to Slack's Web API."""
    service = service_of(module)
    is_reply = service == "Slack" and operation.startswith("respondToCommand")
    return "Slack's slash command" if is_reply else service


def kind_of_call(module: str, operation: str) -> str | None:
    """The kind of call that a connector's card makes, if it is no ordinary read or write."""
    return _KINDS_OF_CALL.get((service_of(module), operation.rstrip(digits)))
